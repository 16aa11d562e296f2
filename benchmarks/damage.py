"""Recall from real damage, beside four ways to find a picture."""

import functools
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import hopfield as hf
from benchmarks import sets
from benchmarks.damage_kinds import (
    DAMAGE,
    FRAMES,
    LOOKS,
    SET_ASIDE,
    STROKES,
    VIEWS,
    drawn,
    freehand,
    on_paper,
    photographed,
    tiles,
)
from benchmarks.harness import best_times, duration, in_fresh_process, letters, mnist, ratio, table
from benchmarks.verdicts import COLUMNS, by_group

PROBES = 100


def damaged(memory, patterns, damage, rng):
    """Binary patterns are damaged as black ink on paper, and read back from files."""
    if patterns.dtype != bool:
        return np.array([damage(pattern, rng) for pattern in patterns])
    with tempfile.TemporaryDirectory() as folder:
        for number, pattern in enumerate(patterns):
            Image.fromarray(damage(on_paper(pattern), rng)).save(Path(folder, f"{number:04}.png"))
        return hf.read_probes(folder, memory).values > 0


def levels(pictures):
    return on_paper(pictures) if pictures.dtype == bool else pictures


def manhattan(patterns):
    from scipy.spatial.distance import cdist

    rows = patterns.reshape(len(patterns), -1)
    return lambda probes: cdist(probes.reshape(len(probes), -1), rows, "cityblock").argmin(axis=1)


def correlation(patterns):
    def standard(pictures):
        rows = pictures.reshape(len(pictures), -1).astype(np.float32)
        rows -= rows.mean(axis=1, keepdims=True)
        return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)

    rows = standard(patterns)
    return lambda probes: (standard(probes) @ rows.T).argmax(axis=1)


def phash(patterns):
    import imagehash

    def bits(pictures):
        return np.array(
            [imagehash.phash(Image.fromarray(each), 16).hash.ravel() for each in pictures]
        )

    nearest = manhattan(bits(patterns))
    return lambda probes: nearest(bits(probes))


def match_template(patterns):
    """The probe, less a margin of a tenth, slides over each pattern."""
    import cv2

    cv2.setNumThreads(1)
    rows, columns = (round(side / 10) for side in patterns.shape[1:3])

    def best(probe):
        middle = np.ascontiguousarray(probe[rows:-rows, columns:-columns])
        return np.argmax(
            [cv2.matchTemplate(each, middle, cv2.TM_CCOEFF_NORMED).max() for each in patterns]
        )

    return lambda probes: np.array([best(probe) for probe in probes])


PEERS = {
    "Nearest by Manhattan distance": manhattan,
    "Nearest by correlation": correlation,
    "ImageHash's `phash`, 256 bits": phash,
    "OpenCV's `matchTemplate`": match_template,
}


def outcomes(memory, patterns, damage, count=PROBES):
    """The shares named rightly, "stored" rightly and "stored" wrongly; and the probes."""
    rng = np.random.default_rng(2027)
    sources = np.resize(rng.permutation(len(patterns)), count)
    out = memory.recall(probes := damaged(memory, patterns[sources], damage, rng), rng=0)
    right, is_stored = out.index == sources, out.match == "stored"
    return (
        [np.mean(each) for each in (right, right & is_stored, ~right & is_stored)],
        probes,
        sources,
    )


def quality():
    """Each set under each kind of damage. The peers, and all means, are over the ten in DAMAGE."""
    kinds, summary, peers = DAMAGE | LOOKS | FRAMES, {}, {}
    named = {kind: [] for kind in kinds}
    for name, make in sets.PICTURES.items():
        patterns, strangers = make()
        memory, shares, theirs = hf.store(patterns), [], []
        finders = [build(levels(patterns)) for build in PEERS.values()]
        for kind, damage in kinds.items():
            if patterns.dtype == bool and kind not in DAMAGE:
                named[kind].append("")
                continue
            found, probes, sources = outcomes(memory, patterns, damage)
            named[kind].append(f"{found[0]:.0%}")
            if kind in DAMAGE:
                shares.append(found)
                theirs.append(
                    [np.mean(find(levels(probes[:25])) == sources[:25]) for find in finders]
                )
        others = memory.recall(strangers, rng=0)
        summary[name] = [
            *np.mean(shares, axis=0),
            np.mean(others.index >= 0),
            np.mean(others.match == "stored"),
        ]
        peers[name] = [summary[name][0], *np.mean(theirs, axis=0)]
    rows = [[kind + " (set aside)" * (kind in SET_ASIDE), *row] for kind, row in named.items()]
    return [
        by_group(summary, COLUMNS[1:], "Pictures"),
        by_group(peers, ["hopfield", *PEERS], "Named rightly"),
        table(["Named rightly, by damage", *sets.PICTURES], rows),
    ]


def sift_and_ransac(patterns):
    """The picture with the most matches that one homography fits, with OpenCV's defaults."""
    import cv2

    def features(picture):
        return cv2.SIFT_create().detectAndCompute(
            np.asarray(Image.fromarray(picture).convert("L")), None
        )

    def inliers(own, theirs):
        pairs = (
            cv2.BFMatcher().knnMatch(own[1], theirs[1], 2)
            if min(len(own[0]), len(theirs[0])) > 1
            else []
        )
        good = [
            (theirs[0][a.trainIdx].pt, own[0][a.queryIdx].pt)
            for a, b in pairs
            if a.distance < 0.8 * b.distance
        ]
        return (
            cv2.findHomography(*np.transpose(good, (1, 0, 2)), cv2.RANSAC, 3)[1].sum()
            if good[3:]
            else 0
        )

    stored = [features(pattern) for pattern in patterns]
    return lambda probes: [
        np.argmax([inliers(own, each) for each in stored]) for own in map(features, probes)
    ]


def keypoints():
    pictures, rows = tiles(90, 160, 160), []
    patterns, memory = pictures[:60], hf.store(pictures[:60], align="keypoints")
    plain, peer = hf.store(patterns), sift_and_ransac(patterns)
    for kind, damage in VIEWS.items():
        (found, *_), probes, sources = outcomes(memory, patterns, damage, 60)
        shares = (
            np.mean(plain.recall(probes).index == sources),
            found,
            np.mean(peer(probes) == sources),
        )
        rows.append([kind + " (set aside)" * (kind in SET_ASIDE), *(f"{x:.0%}" for x in shares)])
    taken = np.sum(memory.recall(pictures[60:]).index >= 0)
    header = ["60 photographs of 160 x 160", "Defaults", '`align="keypoints"`', "SIFT and RANSAC"]
    others = f"With keypoints, {taken} of {len(pictures) - 60} other photographs are named."
    return f"{table(header, rows)}\n\n{others}"


def drawings():
    rng, memory = np.random.default_rng(0), hf.store(*hf.letters(32))
    wanted = np.tile(list(STROKES), 8)
    named = memory.recall([freehand(letter, rng) for letter in wanted], rng=0).label == wanted
    lines = [drawn([rng.uniform(2, 30, (turns, 2))], rng) for turns in rng.integers(5, 15, 200)]
    return (
        f"Of {len(wanted)} simulated freehand capitals, {named.mean():.0%} are named rightly. "
        f"Of {len(lines)} scribbles, {np.mean(memory.recall(lines, rng=0).index >= 0):.0%} "
        "are named."
    )


def plain_noise():
    rows, digits = [], mnist()[0]
    cases = {
        "26 letters": letters(),
        "5,000 binary digits": digits > 127,
        "1,000 grey digits": digits[:1000],
        "320 photographs": tiles(320),
    }
    for name, patterns in cases.items():
        memory = hf.store(patterns)
        probes = hf.corrupt(patterns[np.arange(512) % len(patterns)], 0.15, rng=0)
        on, off = best_times(
            *(
                functools.partial(memory.recall, probes, align=each, reject=each, rng=0, threads=1)
                for each in (None, False)
            ),
            budget=2,
        )
        rows.append([name, duration(off / 512), f"{on / off:.2f}x as long"])
    return table(["15% of cells changed, among", "The network alone", "Under defaults"], rows)


LARGE = """
import time, numpy as np, hopfield as hf
from PIL import Image
from benchmarks.damage_kinds import tiles
scenes = [Image.fromarray(tile) for tile in tiles(20, 96, 128)]
small = hf.ModernHopfield(np.array(scenes))
small.recall(np.roll(scenes[0], 5, axis=0))
memory = hf.load({path!r})
probe = np.roll(scenes[7].resize((4000, 3000), Image.BICUBIC), 150, axis=1) // 2 + 60
probe[:900, :1300] = 255
start = time.perf_counter()
assert memory.recall(probe, threads=1).index == 7
print(time.perf_counter() - start)
"""


def speed():
    patterns, rng = tiles(1000), np.random.default_rng(0)
    probes = np.array([photographed(pattern, rng) for pattern in patterns[:5]])
    memory, peer = hf.store(patterns), match_template(patterns)
    times = best_times(lambda: [memory.recall(p, threads=1) for p in probes], lambda: peer(probes))
    ours, theirs = np.divide(times, len(probes))
    scenes = [
        Image.fromarray(tile).resize((4000, 3000), Image.BICUBIC) for tile in tiles(20, 96, 128)
    ]
    with tempfile.TemporaryDirectory() as folder:
        hf.ModernHopfield(np.array(scenes)).save(path := f"{folder}/large.npz")
        seconds, peak = in_fresh_process(LARGE.format(path=path))
    rows = [
        [
            f"{len(patterns):,} photographs of 64 x 64",
            duration(ours),
            f"`matchTemplate` {duration(theirs)}: {ratio(theirs / ours)}",
        ],
        [
            "20 photographs of 12 megapixels, the first recall",
            duration(float(seconds)),
            f"The process peaks at {peak / (20 * 36e6):.1f} times their size",
        ],
    ]
    return table(["A shifted, torn and faded probe among", "Time", "Beside it"], rows)


def report():
    return "\n\n".join([*quality(), keypoints(), drawings(), speed(), plain_noise()]) + "\n"
