"""The label of an analysis that changed after the test set was opened."""

from planlock.results.results import Results

POST_HOC = "post hoc"


def has_post_hoc_analyses(results: Results) -> bool:
    return bool(results.post_hoc and (results.post_hoc.endpoints or results.post_hoc.subgroups))


def get_endpoint_post_hoc_label(results: Results, name: str) -> str:
    return POST_HOC if results.post_hoc and name in results.post_hoc.endpoints else ""


def get_subgroup_post_hoc_label(results: Results, name: str) -> str:
    return POST_HOC if results.post_hoc and name in results.post_hoc.subgroups else ""
