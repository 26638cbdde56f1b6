# The author's text for the report. It is not locked. All of it describes a synthetic study.
background: >-
  This is a synthetic study, and no real person is in it. It shows how a measurement device is compared with a reference
  method at several sites.
eligibility: Every synthetic patient was included.
reference_description: The reference is a simulated true ejection fraction plus a normal measurement error.
limitations: The data are simulated, so these results say nothing about any real device.
