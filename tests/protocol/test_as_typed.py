import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planlock
from planlock.plan_checks.load import read_protocol
from planlock.protocol.source import MAX_FILE_BYTES

CLEAN = """\
format: 1
study:
  id: demo
  title: "Prüfung: it’s “synthetic”"
data:
  file: data.csv
  id: id
  exclude:
    - reason: Withdrew
      where: {status: ["left, early"]}
reference: {column: truth, positive: [1,2], negative: [0]}
models:
  ai: {probability: risk, operating_point: {threshold: 0.07}}
  old: {score: points, operating_point: {threshold: -1.5}}
endpoints:
  se:
    role: primary
    metric: sensitivity
    model: ai
    hypothesis: {type: superiority, goal: 0.05}
  lr: {metric: lr_positive, model: ai, role: secondary, hypothesis: {type: superiority, goal: 2}}
subgroups:
  age: {column: age, cuts: [50, 65]}
testing:
  alpha: 0.025
bootstrap: {resamples: 10000}
"""


@pytest.fixture(scope="module")
def read_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("typed") / "study.yaml"

    def write_and_read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_protocol(path)

    return write_and_read


def edit_protocol(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_encodings_and_line_endings_change_nothing(read_text, encoding, ending):
    assert read_text(edit_protocol("\n", ending).encode(encoding)) == read_text(CLEAN)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n  ", "\n\t"),
        ("\n  ", "\n\u00a0\u00a0"),
        ("id: id", "id:\tid\t# the image"),
        ('"left, early"', "“left, early”"),
        ('"left, early"', "‘left, early’"),
        ('"Prüfung: it’s “synthetic”"', "„Prüfung: it’s “synthetic”“"),
        ("goal: 0.05", "goal: 0,05"),
        ("goal: 0.05", "goal: 5%"),
        ("alpha: 0.025", "alpha: 0,025"),
        ("alpha: 0.025", "alpha: 2,5 %"),
        ("threshold: 0.07", "threshold: 7%"),
        ("-1.5", "−1,5"),
        ("[50, 65]", "[50,65]"),
        *(("10000", spelling) for spelling in ("10,000", "10.000", "10 000", "1e4")),
    ],
)
def test_a_protocol_as_typed_gives_the_clean_plan(read_text, old, new):
    assert read_text(edit_protocol(old, new)) == read_text(CLEAN)


def test_three_numbers_without_spaces_are_three(read_text):
    assert read_text(edit_protocol("[50, 65]", "[0,5,10]")).subgroups["age"].cuts == (0, 5, 10)


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("[50, 65]", "[0,5]", "line 23: subgroups.age.cuts: `0,5` could be one number or two"),
        ("[50, 65]", "[1,05]", "one number or two"),
        ("[50, 65]", "[1,5, 7]", "one number or two"),
        ("[50, 65]}\ntesting:\n  alpha: 0.025", "[2,5]}\ntesting:\n  alpha: 0,025", "one number or two"),
        ("[50, 65]", "[50%]", "out of 1 or out of 100"),
        ("[50, 65]", "50%", "out of 1 or out of 100"),
        ("-1.5", "50%", "out of 1 or out of 100"),
        ("goal: 2", "goal: 20%", "out of 1 or out of 100"),
        ("goal: 2", "goal: 1,250", "Write 1250 or 1.250"),
        ("goal: 0.05", "goal: 0, 05", "key without a value"),
        ("goal: 0.05", "goal: 0.05, rationale: Low, but enough", "Put quotes around text that holds a comma"),
        ("id: id", "id: null", "may mean no value"),
        ("file: data.csv", 'file: "data\\berlin.csv"', "backslash"),
        ("id: demo", "id: de\x07mo", "line 3: The character U\\+0007"),
        ("  alpha: 0.025", "  alpha:\n\t  a:\n      b: 1", "width of a tab"),
        ("10000", "10000000", "1000000"),
        ("[50, 65]", str(list(range(600))), "500"),
        ("[50, 65]", "[" * 5000, "nested more than 20"),
        (CLEAN, "#" * (MAX_FILE_BYTES + 1), "limit"),
        (CLEAN, "id,truth\na,1\n", "no protocol"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_ambiguous_or_too_large_is_refused(read_text, old, new, expected_message):
    with pytest.raises(planlock.ProtocolError, match=expected_message):
        read_text(edit_protocol(old, new))


YAML_FRAGMENTS = [
    *"[]{}:,\"'“”\t\n#&*!|>?-%\\\0",
    ": ",
    "\n  ",
    "- ",
    "[]",
    "{}",
    "[[a]]",
    "{a: b}",
    "1e999",
    '"\\U99999999"',
    "",
]


def test_a_damaged_protocol_gives_a_plan_or_a_protocol_error(read_text):
    outcomes = set()

    @settings(max_examples=300)
    @given(
        st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 9), st.sampled_from(YAML_FRAGMENTS)), max_size=3)
    )
    def read_edited_protocol(edits):
        text = CLEAN
        for start, length, fragment in edits:
            text = text[:start] + fragment + text[start + length :]
        try:
            outcomes.add(read_text(text).format)
        except planlock.ProtocolError as error:
            outcomes.add(type(error))

    read_edited_protocol()
    assert outcomes == {1, planlock.ProtocolError}


@pytest.mark.parametrize("typed", ["Non-inferiority", "non inferiority", "non–inferiority"])
def test_choice_words_take_a_hyphen_or_a_space(read_text, typed):
    def read_with_type(word):
        return read_text(edit_protocol("type: superiority, goal: 2", f"type: {word}, goal: 2, margin: 0.5"))

    assert read_with_type(typed) == read_with_type("non_inferiority")


@pytest.mark.parametrize(
    ("old", "new", "expected_hint"),
    [
        ("operating_point: {threshold: 0.07}", "threshold: 0.07", "It belongs under `operating_point`."),
        ("    model: ai\n", "    model: ai\n    margin: 0.1\n", "It belongs under `hypothesis`."),
        ("testing:\n  alpha", "alpha", "It belongs under `testing`."),
        ("    model: ai\n", "    modle: ai\n", "`model`"),
    ],
)
def test_a_key_one_level_too_high_gets_a_hint_with_its_section(read_text, old, new, expected_hint):
    with pytest.raises(planlock.ProtocolError, match=expected_hint):
        read_text(edit_protocol(old, new))


@pytest.mark.parametrize(
    "typed",
    [
        "Study #2",
        "Funded by grant #R01",
        "A study #draft",
        "IRB # 2024-117",
        "Ward #B of the county hospital",
        "Ward # 4 of the county hospital",
        "Score # 2",
        "reader # 2 score",
        "Trial #A",
        "Trial # B",
        "Patient #",
        "Total # of lesions",
        "Moved to ward  #4",
        "Moved to ward\n        #4 of the hospital",
    ],
)
def test_text_is_not_truncated_at_a_number_sign(read_text, typed):
    with pytest.raises(planlock.ProtocolError, match=r"line 9: data.exclude.0.reason.*dropped as a comment"):
        read_text(edit_protocol("Withdrew", typed))
    quoted = read_text(edit_protocol("Withdrew", f"'{typed}'"))
    assert quoted.data.exclude[0].reason.split() == typed.split()


@pytest.mark.parametrize(
    ("line", "comment"),
    [
        *(("role: primary", comment) for comment in (" #main", " # 1st", "   #1", " #")),
        *(("id: id", comment) for comment in (" #image", " # the image", " # 0 to 100", " # 2 eyes each", "  # 2")),
        *(("reason: Withdrew", comment) for comment in (" # TODO", " # A rare case", " # see section 4", "   # 12")),
        ("alpha: 0.025", " #2.5%"),
        ("metric: sensitivity", " # 1"),
        ('“synthetic”"', " #2"),
        ("format: 1", "\n# 2 sections follow"),
    ],
)
def test_a_trailing_comment_is_ignored(read_text, line, comment):
    assert read_text(edit_protocol(line, line + comment)) == read_text(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("file: data.csv", 'file: "data\\test.csv"', "becomes white space"),
        ("Withdrew", "“Unfit” or “unknown”", "first and last quotation marks"),
        (' {status: ["left, early"]}', "\n        status: left, died", "one value or several"),
        (
            ' {status: ["left, early"]}',
            "\n        status:\n        - left\n          - died",
            "the one value `left - died`",
        ),
        (' {status: ["left, early"]}', "\n        status:\n          -left\n          -died", "the one value"),
        ('["left, early"]', "[1,000]", "end of the previous value"),
        ('["left, early"]}', "[left,\n        Site # 2\n        ]}", "dropped as a comment"),
    ],
)
def test_text_that_yaml_would_change_is_rejected(read_text, old, new, expected_message):
    with pytest.raises(planlock.ProtocolError, match=expected_message):
        read_text(edit_protocol(old, new))


def test_a_locked_protocol_is_read_as_it_was_locked(tmp_path):
    path = tmp_path / "study.yaml"
    path.write_text(edit_protocol("Withdrew", "IRB # 2024-117"), encoding="utf-8")
    assert read_protocol(path, apply_rules=False).data.exclude[0].reason == "IRB"
