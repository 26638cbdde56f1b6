# The author's text for the report. It is not locked. All of it describes a synthetic study.
background: >-
  This is a synthetic study, and no real person is in it. It shows how a detector of lung nodules is validated when a mark
  counts only if it lands on a nodule.
eligibility: Every synthetic scan was included.
reference_description: The positions and diameters of the nodules were drawn at random. Half of the scans have none.
limitations: The marks were simulated, so these results say nothing about any real device.
