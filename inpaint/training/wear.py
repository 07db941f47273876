"""What age, scanning and the web do to a whole picture. Images are square uint8 RGB."""

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from .chance import clouds, grain, ink, log_uniform, noise, one_of

Kernel = Image.Resampling


def busyness(image: np.ndarray) -> float:
    return float(cv2.norm(image[::4, :-2:4, 1], image[::4, 2::4, 1], cv2.NORM_L1))


def flatness(image: np.ndarray) -> float:
    """The share of pixels that equal their neighbour exactly."""
    return float((image[:-1:3, :-1:3] == image[1::3, 1::3]).all(2).mean())


def is_toned(image: np.ndarray) -> bool:
    """Whether the colours lie along one line, as in a grey or a sepia print."""
    return bool(np.linalg.eigvalsh(np.cov(image[::6, ::6].reshape(-1, 3).T))[1] < 5)


def jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    file = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR_RGB))


def _added(image: np.ndarray, field: np.ndarray) -> np.ndarray:
    return cv2.add(image, field if field.ndim == 3 else cv2.cvtColor(field, cv2.COLOR_GRAY2RGB), dtype=cv2.CV_8U)


def grainy(rng: Generator, image: np.ndarray, sigma: float) -> np.ndarray:
    return _added(image, grain(rng, len(image), sigma))


def _defocused(rng: Generator, image: np.ndarray, sigma: float) -> np.ndarray:
    across, down = sigma * rng.uniform(0.85, 1.15, 2)
    return cv2.GaussianBlur(image, (0, 0), across, sigmaY=down)


def sharpened(image: np.ndarray, amount: float) -> np.ndarray:
    return cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), 1), -amount, 0)


def _recompressed(rng: Generator, image: np.ndarray, quality: int) -> np.ndarray:
    """A JPEG whose blocks lie anywhere, as after a crop."""
    y, x = rng.integers(16, size=2) * (rng.random() < 0.3)
    return jpeg(np.pad(image, ((y, 0), (x, 0), (0, 0)), "reflect"), quality)[y:, x:]


def shrunk(rng: Generator, image: np.ndarray, clean: bool) -> np.ndarray:
    """A quarter-size copy: clean, or as blurred, noisy and compressed as web images get."""
    kernels = (Kernel.BICUBIC, Kernel.BOX, Kernel.LANCZOS, Kernel.HAMMING)
    kernel = Kernel.BICUBIC if clean and rng.random() < 0.8 else one_of(rng, (*kernels, Kernel.BOX))
    if not clean and rng.random() < 0.6:
        image = _defocused(rng, image, log_uniform(rng, 0.6, 2.6))
    image = np.asarray(Image.fromarray(image).resize((len(image) // 4,) * 2, kernel))
    if clean:
        return image
    if rng.random() < 0.12:  # sharpened by a website
        image = sharpened(image, 0.6)
    if rng.random() < 0.1:
        image = _recompressed(rng, image, int(rng.integers(50, 95)))
    noisy = rng.random() < 0.5
    if noisy:
        image = grainy(rng, image, log_uniform(rng, 1, 12))
    return _recompressed(rng, image, int(rng.integers(35, 98))) if not noisy or rng.random() < 0.8 else image


def aged(rng: Generator, image: np.ndarray) -> np.ndarray:
    """The tones of an old print: grey, sepia or faded colour."""
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    colour = rng.uniform(0.3, 1) * (rng.random() < 0.22)
    cast = rng.normal(0, 14, 3) if colour else (np.array([1, 0.1, -1.2]) + rng.normal(0, 0.15, 3)) * rng.uniform(0, 26)
    ramp = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.7, 1.4)
    low, high = rng.uniform(0, 60), rng.uniform(175, 255)
    table = low + (high - low) * ramp + cast * (0.5 + np.sin(np.pi * ramp) / 2) * (rng.random() < 0.7)
    return cv2.LUT(cv2.addWeighted(image, colour, grey, 1 - colour, 0), table.clip(0, 255).astype(np.uint8)[None])


def framed(rng: Generator, image: np.ndarray, other: np.ndarray) -> np.ndarray:
    """`image` within bars, a border or a collage with `other`. All run off the picture, as a painted block does not."""
    size, pick = len(image), rng.random()
    ground = other if pick < 0.15 else np.full_like(image, one_of(rng, (0, 0, 255, 255, ink(rng))))
    inside = np.ones((size, size), bool)
    for turn in np.add(one_of(rng, ([0], [0], [0, 1], [0, 2], [0, 1, 2, 3])), rng.integers(4)):
        np.rot90(inside, turn)[: int(log_uniform(rng, 3, 0.45 * size))] = False
    return np.where(inside[..., None], image, ground)


def _lit(rng: Generator, relief: np.ndarray) -> np.ndarray:
    """How bumps look in a scanner's slanting light."""
    across, down = rng.normal(0, 0.2, 2).tolist()
    return across * cv2.Sobel(relief, -1, 1, 0) + down * cv2.Sobel(relief, -1, 0, 1)


def stained(rng: Generator, image: np.ndarray) -> np.ndarray:
    """Brown and see-through: foxing, or a dried drop with its tide line."""
    size = len(image)
    if rng.random() < 0.6:
        field = clouds(rng, size, max(3, int(size / log_uniform(rng, 4, 14))))
        density = (field - rng.uniform(1.3, 2.3)).clip(0, 0.7) / 0.7
    else:
        field = clouds(rng, size, max(3, int(size / rng.uniform(20, 45)))) + 0.15 * clouds(rng, size, size // 8)
        inside = field - rng.uniform(0.9, 1.6)
        density = (inside * rng.uniform(4, 25)).clip(0, 1) * (0.5 + 0.5 * np.exp(-6 * np.abs(inside)))
    absorbed = np.array([rng.uniform(0.15, 0.5), rng.uniform(0.5, 0.7), 1], np.float32) * rng.uniform(0.15, 0.6)
    return cv2.convertScaleAbs(image * (1 - density[..., None] * absorbed))


def weathered(rng: Generator, image: np.ndarray, crazing: np.ndarray) -> np.ndarray:
    """The print's own surface: crazing that is too faint to fill, mottling, and the paper's weave."""
    size, surface = len(image), np.zeros(image.shape[:2], np.float32)
    if rng.random() < 0.7:
        raised = _lit(rng, cv2.GaussianBlur(crazing, (0, 0), rng.uniform(0.6, 1.5)))
        surface += (rng.uniform(-0.3, 1) * crazing + rng.uniform(0, 1.3) * raised) * rng.uniform(15, 70)
    if rng.random() < 0.7:
        bumps = clouds(rng, size, int(size / log_uniform(rng, 1.1, 5)))
        bumps = bumps * np.abs(bumps) ** rng.uniform(0, 1)  # some stand out
        surface += (_lit(rng, bumps) if rng.random() < 0.5 else bumps) * rng.uniform(1.5, 7)
    if rng.random() < 0.2:
        (y, x), angle, pitch = np.indices(surface.shape), rng.uniform(0, np.pi), 2 * np.pi / rng.uniform(2.2, 6)
        waves = [np.sin(pitch * (x * np.cos(a) + y * np.sin(a))) for a in (angle, angle + np.pi / 2)]
        surface += (waves[0] + waves[1]) * rng.uniform(1, 6)
    if rng.random() < 0.4:  # the lens was softer than the scanner
        image = _defocused(rng, image, rng.uniform(0.4, 1.1))
    image = _added(image, surface)
    return sharpened(image, rng.uniform(0.3, 1.2)) if rng.random() < 0.25 else image


def worn(rng: Generator, image: np.ndarray, most_blur: float = 1.8, most_grain: float = 15) -> np.ndarray:
    """Blur, film grain, paper texture and compression, as on a scanned print."""
    size = len(image)
    if rng.random() < 0.8:
        image = _defocused(rng, image, log_uniform(rng, 0.5, most_blur))
    if rng.random() < 0.85:
        sigma = rng.uniform(1, most_grain)
        silver = rng.random() < 0.55
        image = _added(image, noise(rng, size)[..., 0] * sigma) if silver else grainy(rng, image, 0.8 * sigma)
    if rng.random() < 0.2:
        image = _added(image, clouds(rng, size, int(size / rng.uniform(1.5, 4))) * rng.uniform(1, 6))
    return _recompressed(rng, image, int(rng.integers(50, 98))) if rng.random() < 0.7 else image
