"""Render the fixed prose of documents from the Jinja blocks in `templates/prose/`."""

import re
import secrets
from dataclasses import dataclass
from functools import cache, partial

lazy import jinja2

from planlock.document import formats
from planlock.document.assets import TEMPLATE_DIRECTORY
from planlock.document.blocks import Cite, Code, Paragraph, Ref, Span, to_plain_text
from planlock.narrative.terms import Noun, get_terms, parse_noun
from planlock.protocol.conditions import format_values
from planlock.protocol.plan import Plan
from planlock.protocol.wording import format_condition, format_list, format_number
from planlock.resources import load_yaml_resource

PROSE_DIRECTORY = TEMPLATE_DIRECTORY / "prose"
MAX_LISTED_ITEM_COUNT = 8

# The delimiter is random, so that no text of a user can be parsed as a span.
_DELIMITER = secrets.token_hex(16)
_SPAN_TYPES: dict[str, type[Cite | Ref | Code]] = {"cite": Cite, "ref": Ref, "code": Code}
_SPAN_PATTERN = re.compile(f"{_DELIMITER}(cite|ref|code):(.*?){_DELIMITER}")


@dataclass(frozen=True)
class ProseTemplate:
    """The file `templates/prose/{name}.jinja`, in which each Jinja block is one paragraph or phrase.

    A block sees its keyword arguments and, given a `plan`, the plan and its terms. Runs of whitespace become one space.
    """

    name: str

    def render_spans(self, block_name: str, plan: Plan | None = None, /, **variables: object) -> list[Span]:
        """Return the block's text, with its citations, cross-references and code as spans."""
        template = _create_environment().get_template(f"{self.name}.jinja")
        context = template.new_context((_get_plan_variables(plan) if plan else {}) | variables)
        text = re.sub(r"[ \n]+", " ", "".join(template.blocks[block_name](context))).strip()
        first_text, *matches = _SPAN_PATTERN.split(text)
        spans: list[Span] = [first_text]
        for kind, argument, following_text in zip(matches[::3], matches[1::3], matches[2::3], strict=True):
            spans += [_SPAN_TYPES[kind](argument), following_text]
        return [span for span in spans if span != ""]

    def render_text(self, block_name: str, plan: Plan | None = None, /, **variables: object) -> str:
        """Return the block as plain text, without citations."""
        return to_plain_text(self.render_spans(block_name, plan, **variables))

    def render_paragraph(
        self, block_name: str, plan: Plan | None = None, /, *, lead: str = "", id: str = "", **variables: object
    ) -> Paragraph:
        """Return the block as a paragraph with the run-in heading `lead`. Documents omit an empty paragraph."""
        return Paragraph(self.render_spans(block_name, plan, **variables), lead, id=id)


def _get_plan_variables(plan: Plan) -> dict[str, object]:
    terms = get_terms(plan)
    plurals = {"records": terms.record.plural, "units": terms.unit.plural, "subjects": terms.subject.plural}
    return {"plan": plan, **vars(terms), **plurals}


def _mark_span(kind: str, argument: str) -> str:
    return f"{_DELIMITER}{kind}:{argument}{_DELIMITER}"


@cache
def _load_article_titles() -> dict[str, str]:
    return dict(load_yaml_resource(PROSE_DIRECTORY / "article_titles.yaml"))


def _insert_article_titles(citation: str) -> str:
    """Return `citation` with the title of each known article before its journal."""
    for locator, title in _load_article_titles().items():
        citation = citation.replace(f". {locator}–", f". {title}. {locator}–")
    return citation


def _mark_citations(citations: str) -> str:
    """Mark each source in `citations` separately. A source ends with a page or a year, and a full stop."""
    return "".join(_mark_span("cite", _insert_article_titles(source)) for source in re.split(r"(?<=\d\.) ", citations))


def _format_count(count: int, noun: Noun | str = "") -> str:
    if not noun:
        return formats.format_count(count)
    return (parse_noun(noun) if isinstance(noun, str) else noun).format_count(count)


def format_truncated_list(items: list[str]) -> str:
    """Join up to `MAX_LISTED_ITEM_COUNT` items, followed by the number of the others."""
    omitted_count = len(items) - MAX_LISTED_ITEM_COUNT
    if omitted_count > 0:
        return format_list([*items[:MAX_LISTED_ITEM_COUNT], f"{omitted_count} more"])
    return format_list(items)


@cache
def _create_environment() -> jinja2.Environment:
    # The output is plain text, which each document format escapes.
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(PROSE_DIRECTORY), undefined=jinja2.StrictUndefined)
    environment.globals |= {kind: partial(_mark_span, kind) for kind in _SPAN_TYPES}
    environment.globals["cite"] = _mark_citations
    environment.filters |= {
        "and_list": lambda items: format_list(map(str, items)),
        "or_list": format_values,
        "short_list": format_truncated_list,
        "condition": format_condition,
        "count": _format_count,
        "number": format_number,
        "percent": formats.format_percent,
        "exact_percent": formats.PERCENT.format_exact,
        "sentence_case": formats.format_sentence_case,
        "timestamp": formats.format_timestamp,
    }
    return environment
