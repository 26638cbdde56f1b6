from planlock.document.assets import TEMPLATE_DIRECTORY
from planlock.provenance.script_pruning import _STATEMENT, prune_script

USED = """helper <- function(x) {
  x

}
define_method("used", function(x) helper(METRICS$borrowed(x)))
define_metric("borrowed", identity)
"""
UNUSED = """# A comment that names helper.
other_helper <- function(x) x
define_method("unused", function(x) {
  other_helper(x)
})
"""


def test_only_unreachable_definitions_are_removed():
    assert prune_script(UNUSED + USED, {"unused", "borrowed"}) == USED
    assert prune_script(UNUSED + USED, {"borrowed"}) == UNUSED + USED


def test_every_script_divides_into_statements_without_loss():
    for path in (TEMPLATE_DIRECTORY / "verify").glob("*.R"):
        script = path.read_text(encoding="utf-8")
        assert "".join(_STATEMENT.findall(script)) == script, path.name
