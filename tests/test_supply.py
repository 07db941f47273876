from concurrent.futures import Future
from types import SimpleNamespace

import torch

from inpaint.training import supply
from inpaint.training.settings import Settings


def test_slow_workers_make_recent_batches_come_round_in_turn(monkeypatch, tmp_path):
    futures = []

    def submit(*_):
        futures.append(future := Future())
        if len(futures) <= 3:
            future.set_result({"number": torch.tensor(len(futures))})
        return future

    monkeypatch.setattr(supply, "RECENT", 3)
    monkeypatch.setattr(supply, "ProcessPoolExecutor", lambda *_: SimpleNamespace(submit=submit))
    source = supply.Supply(None, Settings("restorer", tmp_path, workers=1))

    def taken(count):
        return [int(source.batch(None, [(64,)])["number"]) for _ in range(count)]

    assert taken(7) == [1, 2, 3, 1, 2, 3, 1]
    futures[3].set_result({"number": torch.tensor(4)})
    assert taken(4) == [4, 3, 1, 4]
