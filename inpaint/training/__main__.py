"""Trains one network of a weights folder further, in place, for a number of minutes."""

import argparse
import itertools
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..engine import weights
from ..engine.device import device
from .optimisers import optimisers
from .recipes import RECIPES
from .samples import Samples

SAVE_SECONDS = 90


def train(args: argparse.Namespace) -> None:
    half = torch.autocast(device().type, torch.bfloat16)
    kind = RECIPES[args.network]
    net = weights.load(args.network, str(args.weights)).train().requires_grad_()
    helpers = {name: weights.load(name, str(args.weights)) for name in kind.helpers}
    samples = Samples(args.photos, args.fonts, np.random.default_rng(args.seed))
    recipe = kind(
        samples, device(), half(torch.compile(net, dynamic=False, disable=args.eager)), *map(half, helpers.values())
    )
    average = AveragedModel(net, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    steppers = optimisers(net)
    start = saved = time.monotonic()
    log, seen = defaultdict(list), 0
    for step, (side, count) in enumerate(itertools.cycle(kind.shapes), 1):
        left = 1 - (time.monotonic() - start) / (60 * args.minutes)
        loss, figures = recipe.loss(side, count)
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1.0, error_if_nonfinite=True)
        for stepper in steppers:
            for group in stepper.param_groups:
                group["lr"] = kind.rate * args.rate * min(1, step / 50, max(0.02, left / args.decay))
            stepper.step()
        net.zero_grad()
        average.update_parameters(net)
        seen += count
        for key, value in figures.items():
            log[key].append(value.item())
        if left <= 0 or time.monotonic() - saved > SAVE_SECONDS:
            weights.save(average.module, args.network, args.weights)
            with weights.locked(args.weights):
                for name, helper in helpers.items():  # it may be training beside this run
                    helper.load_state_dict(weights.load(name, str(args.weights)).state_dict())
            means = " ".join(f"{key} {np.mean(values):.4g}" for key, values in log.items())
            print(f"{1 - left:.0%} step {step} samples {seen} {means}", flush=True)
            saved, log = time.monotonic(), defaultdict(list)
        if left <= 0:
            return


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m inpaint.training", description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("--weights", type=Path, required=True, help="a copy of the weights folder; read and written")
    parser.add_argument("--photos", type=Path, required=True, help="a folder of undamaged photos")
    parser.add_argument("--fonts", type=Path, required=True, help="a folder with text/, cjk/, icons/ and emoji/")
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--rate", type=float, default=1.0, help="multiplies the learning rate")
    parser.add_argument("--decay", type=float, default=0.7, help="final share of the run with a falling rate")
    parser.add_argument("--seed", type=int, help="for the synthetic damage")
    parser.add_argument("--eager", action="store_true", help="skip compilation")
    cv2.setNumThreads(0)
    train(parser.parse_args())
