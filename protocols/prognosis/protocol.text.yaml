# The author's text for the report. It is not locked. All of it describes a synthetic study.
background: >-
  This is a synthetic study, and no real person is in it. It shows how a model that predicts recurrence is validated when
  follow-up is incomplete and death competes with the event.
eligibility: Every synthetic patient was included.
reference_description: >-
  Recurrence and death were simulated with constant hazards. Follow-up ended between 700 and 3,300 days after entry.
limitations: The data were drawn from the model under test, so these results say nothing about any real model.
