"""Checks and times PyTorch's work on a GPU as gridkeel_bench does, and prints rows in its format."""

import json
import statistics
from collections.abc import Callable, Mapping

import torch

ROUNDS = 9
TURN_MS = 40


def distance(actual: torch.Tensor, expected: torch.Tensor) -> float:
    """|actual - expected| / |expected|."""
    return float((actual.float() - expected.float()).norm() / expected.float().norm())


def time_turn_ms(work: Callable[[], object], calls: int) -> float:
    """The calls are queued behind one more, so that Python's own time is not counted."""
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    work()
    start.record()
    for _ in range(calls):
        work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) / calls


def time_in_turns_ms(works: Mapping[str, Callable[[], object]], rounds: int = ROUNDS) -> dict[str, float]:
    """Medians. The order is reversed each round, so that all meet the same clocks on a GPU that throttles."""
    calls = {name: max(1, round(TURN_MS / time_turn_ms(work, 3))) for name, work in works.items()}
    times: dict[str, list[float]] = {name: [] for name in works}
    order = list(works)
    for _ in range(1 + rounds):
        for name in order:
            times[name].append(time_turn_ms(works[name], calls[name]))
        order.reverse()
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def print_ratio(workload: str, ratio: float, error: float, details: Mapping[str, object]) -> None:
    row = {"id": workload, "value": ratio, "unit": "x", "error": error, "gpu": torch.cuda.get_device_name()}
    print(json.dumps(row | dict(details)), flush=True)
