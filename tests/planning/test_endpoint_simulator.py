"""Sizing by simulation gives one result, wherever its studies are analysed."""

import math

from planlock.planning import endpoint_simulator
from planlock.planning.endpoint import EndpointSizer
from tests.analysis.helpers import build_endpoint
from tests.planning.helpers import resolve_sections


def test_worker_processes_give_the_same_size(monkeypatch):
    monkeypatch.setattr("planlock.planning.simulated_power._POWER_STUDY_COUNT", 720)
    endpoint = build_endpoint("f1", goal=0.7, model="ai", assume={"value": 0.8, "sensitivity": 0.85})
    plan = resolve_sections(endpoints={"f1": endpoint}, sample_size={"prevalence": 0.3})
    results = []
    for min_seconds in (0, math.inf):
        monkeypatch.setattr(endpoint_simulator, "_MIN_PARALLEL_SECONDS_PER_STUDY", min_seconds)
        sizer = EndpointSizer(plan, "f1", plan.endpoints["f1"].assume, 0.025)
        results.append((sizer.required_rows, sizer.get_power_function()(sizer.required_rows * 0.97)))
    assert results[0] == results[1]
