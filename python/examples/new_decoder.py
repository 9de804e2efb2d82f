"""From a new decoder to a figure: measure it beside two others, ask why it fails, and plot it.

It needs NumPy and Matplotlib, and writes new_decoder.json and new_decoder.pdf. To get lower rates,
raise TRIALS and run it again: it goes on from the trials that the file holds.
"""

from collections import Counter

import velo
from velo.dfr import Decoding

BLOCK_SIZES = [9539, 9587, 9643, 9749]
TRIALS = 400


def reconsider(decoding: Decoding) -> None:
    """Flips as Simple-Parallel does, and then takes back each flip so far that now looks wrong."""
    majority = (decoding.d + 1) // 2
    while decoding.next_iteration():
        decoding.step_over_all(decoding.threshold())
        decoding.step_over(decoding.estimate(), majority + 1)


def main() -> None:
    # One seed gives every decoder the same keys and errors.
    bgf, bg, ours = (
        velo.dfr.run(
            r=BLOCK_SIZES, decoder=decoder, iterations=5, trials=TRIALS, out="new_decoder.json"
        )
        for decoder in ("bgf", "bg", reconsider)
    )
    for results in zip(bgf, bg, ours, strict=True):
        print(f"r = {results[0].r}:", ", ".join(f"{it.decoder} {it.dfr:.3f}" for it in results))

    diagnoses = velo.dfr.explain(ours[2])
    print("its failures are", dict(Counter(one.kind for one in diagnoses)))
    print("and would end up", dict(Counter(one.fate for one in diagnoses)))
    failures = ours[2].failing_instances()
    also = velo.dfr.Simulator(bg[2]).decode(failures).failed
    print(f"BG fails on {also.sum()} of those {len(failures)}")

    velo.dfr.plot([bgf, bg, ours]).figure.savefig("new_decoder.pdf")  # type: ignore[union-attr]


if __name__ == "__main__":
    main()
