import pytest

import planlock


def list_problems(study):
    with pytest.raises(planlock.ProtocolError) as raised:
        planlock.check(study.protocol)
    return raised.value.problems


def test_all_errors_are_reported_with_line_key_and_hint(study):
    study.protocol.write_text(
        "format: 1\n"
        "study: {id: a, title: A}\n"
        "data: {file: data.csv}\n"
        "reference: {column: truth, positive: [1], negative: [0]}\n"
        "models: {ai: {score: score}}\n"
        "endpoints:\n"
        "  a: {metric: auc, hypotesis: {}}\n"
        "  b: {metric: sensitivty}\n"
        "  c: {metric: auc, model: al}\n"
        "testing:\n"
        "  alpha: 0.025\n"
        "  alpha: 0.01\n"
    )
    actual = list_problems(study)
    assert [(problem.line, problem.key) for problem in actual] == [
        (3, "data"),
        (7, "endpoints.a.hypotesis"),
        (8, "endpoints.b.metric"),
        (9, "endpoints.c.model"),
        (12, "testing.alpha"),
    ]
    assert [problem.remedy for problem in actual[1:3]] == ["Did you mean `hypothesis`?", "Did you mean `sensitivity`?"]
    assert all(problem.file == str(study.protocol) and problem.remedy for problem in actual)


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("goal: 0.7", "goal: 70", "between 0 and 1"),
        ("goal: 0.7", "goal: nan", "finite"),
        ("goal: 0.7", "goal: &g 0.7", "Anchors"),
        ("role: primary", "role: primry", "`primary`"),
        ("- 0\n", "- 1\n", "already listed"),
        ("score: score", "score: truth", "reference's own column"),
        ("format: 1", "format: [1", "not valid YAML"),
        ("  title: A synthetic study\n", "", "missing"),
    ],
)
def test_an_error_names_its_cause(study, old, new, expected_message):
    study.edit_protocol(old, new)
    assert expected_message in str(list_problems(study)[0])


def test_yaml_words_stay_words(study):
    study.edit_protocol("- 1\n", "- 010\n")
    study.edit_protocol("- 0\n", "- no\n")
    reference = planlock.check(study.protocol).plan.reference
    assert (reference.positive, reference.negative) == (("010",), ("no",))


def test_check_spells_out_each_hypothesis(study):
    sentence = planlock.check(study.protocol).sentences["Endpoints"][0]
    assert "null hypothesis is sensitivity ≤ 0.7, and the alternative is sensitivity > 0.7" in sentence


def test_the_schema_lists_the_metrics_and_forbids_unknown_keys():
    endpoint = planlock.schema()["$defs"]["Endpoint"]
    assert endpoint["additionalProperties"] is False
    assert {"auc", "recall"} <= set(endpoint["properties"]["metric"]["enum"])
