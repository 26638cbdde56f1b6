"""`planlock init --from` on a synthetic development file, and the path from the draft to an audit."""

import numpy as np
import pandas as pd
import pytest
import yaml

import planlock

CHOICES = ["'A study'", "cancer", "benign", "high", "0.5", "0.6", "0.6", "'All patients of one year.'"]


def generate_table(seed, patient_count=150):
    """Two images for each patient. Half of the latent variance within a class is between patients."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patient_count), 2)
    has_cancer = patient % 3 == 0
    latent = 4 * has_cancer - 2 + (rng.normal(size=patient_count)[patient] + rng.normal(size=len(patient))) / 2**0.5
    table = pd.DataFrame(
        {
            "Image ID": [f"{seed}-{row}" for row in range(len(patient))],
            "PatientID": [f"P{seed}-{index}" for index in patient],
            "sex": np.where(patient % 2, "F", "M"),
            "site": np.array(["St Mary's # 2", "North: [a]"])[patient // 2 % 2],
            "age": 40 + patient % 45,
            "diagnosis": np.where(has_cancer, "cancer", "benign"),
            "ai_score": (1 / (1 + np.exp(-latent))).round(4),
        }
    )
    table.loc[[3, 50], "ai_score"] = np.nan
    return table


WRITERS = {
    "dev.csv": lambda table, path: table.to_csv(path, index=False),
    "semicolons.csv": lambda table, path: path.write_text(
        "Export of 2026\n\n" + table.to_csv(sep=";", decimal=",", index=False)
    ),
    "dev.xlsx": lambda table, path: table.to_excel(path, index=False),
    "dev.parquet": lambda table, path: table.to_parquet(path),
    "dev.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_draft_names_each_column_in_every_format(tmp_path, name):
    WRITERS[name](generate_table(0), tmp_path / name)
    draft = yaml.safe_load(planlock.init(tmp_path / "study", from_file=tmp_path / name).read_text())
    assert (draft["data"]["id"], draft["data"]["cluster"]) == ("Image ID", "PatientID")
    assert draft["reference"]["column"] == "diagnosis"
    assert draft["models"]["ai_score"]["score"] == "ai_score"
    assert draft["subgroups"]["site"]["levels"] == ["North: [a]", "St Mary's # 2"]
    assert set(draft["subgroups"]) == {"sex", "site", "age"}
    assert draft["sample_size"]["rows_per_subject"] == 2
    assert draft["sample_size"]["icc"] == pytest.approx(0.5, abs=0.15)


def test_a_draft_locks_only_once_it_is_completed_and_then_passes_its_audit(tmp_path):
    generate_table(0).to_csv(tmp_path / "dev.csv", index=False, na_rep="NA")
    protocol = planlock.init(tmp_path / "study", from_file=tmp_path / "dev.csv")
    with pytest.raises(planlock.ProtocolError, match="still <choose>") as error:
        planlock.lock(protocol)
    assert len(error.value.problems) == len(CHOICES)
    header, body = protocol.read_text().split("format: 1")
    for choice in CHOICES:
        body = body.replace("<choose>", choice, 1)
    protocol.write_text(f"{header}format: 1{body}")
    planlock.lock(protocol)
    generate_table(1).to_csv(protocol.with_name("test-set.csv"), index=False)
    results = planlock.run(protocol, tmp_path / "out", report=False)
    assert results.success
    assert results.endpoints["sensitivity"].n == 100
    assert planlock.audit(tmp_path / "out", data=protocol.with_name("test-set.csv")).passed


def draft_from_table(table, directory):
    table.to_csv(directory / "dev.csv", index=False)
    return yaml.safe_load(planlock.init(directory / "study", from_file=directory / "dev.csv").read_text())


def test_a_demographic_column_is_not_the_reference(tmp_path):
    draft = draft_from_table(generate_table(0).rename(columns={"diagnosis": "Mass"}), tmp_path)
    assert draft["reference"]["column"] == "Mass"


def test_the_cluster_is_the_subject_identifier_even_with_a_blank_cell(tmp_path):
    table = generate_table(0).assign(patient_weight=lambda table: table["age"] + 20)
    table.loc[7, "PatientID"] = None
    assert draft_from_table(table, tmp_path)["data"]["cluster"] == "PatientID"


def test_unnamed_columns_leave_the_cluster_to_the_user(tmp_path):
    table = generate_table(0)[["Image ID", "PatientID", "diagnosis", "ai_score"]]
    table = table.assign(ai_score=7 * table["ai_score"]).set_axis(["V1", "V2", "V3", "V4"], axis="columns")
    draft = draft_from_table(table, tmp_path)
    assert (draft["data"]["id"], draft["data"]["cluster"], draft["reference"]["column"]) == ("V1", "<choose>", "V3")
    assert draft["models"]["v4"]["score"] == "V4"


def test_a_numeric_reference_is_not_replaced_by_another_column(tmp_path):
    table = generate_table(0).rename(columns={"diagnosis": "smoker"}).assign(true_volume=np.arange(300) / 7)
    with pytest.raises(planlock.DataError, match="`true_volume` looks like the reference and has 300 values"):
        draft_from_table(table, tmp_path)


def test_a_table_without_an_output_is_refused(tmp_path):
    generate_table(0).drop(columns="ai_score").to_csv(tmp_path / "dev.csv", index=False)
    with pytest.raises(planlock.DataError, match="No column looks like a model output"):
        planlock.init(tmp_path / "study", from_file=tmp_path / "dev.csv")
    assert not (tmp_path / "study").exists()
