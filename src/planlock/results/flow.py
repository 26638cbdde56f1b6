"""The disposition of every row and subject."""

from planlock.results.record import ProseList, Record


class FlowStep(Record):
    """One box of the flow diagram."""

    reason: str
    rows: int
    subjects: int
    """Subjects who have no row left after this step."""


class Flow(Record):
    """`read` is `analysed` plus the rows of every step, and likewise for subjects."""

    read: int
    analysed: int
    subjects_read: int
    subjects_analysed: int
    steps: tuple[FlowStep, ...] = ()
    arms: dict[str, Flow] = {}
    """The disposition within each arm, by the arm's value in the data."""
    notes: ProseList = ()
    """Warnings about the data, such as a value in `where` or `exclude` that matches no row."""
