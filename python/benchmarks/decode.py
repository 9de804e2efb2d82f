"""The rate of `Simulator.decode` beside that of one Rust thread, on the same key and errors."""

import argparse
import statistics
import time

import velo


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decoder", default="bgf")
    parser.add_argument("--errors", type=int, default=100_000, help="in each batch")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()

    first = velo.dfr.Simulator(level=1).instances(1)[0]
    key = first.h0, first.h1
    simulator = velo.dfr.Simulator(level=1, decoder=options.decoder, key=key)
    errors = simulator.instances(options.errors).errors

    print(f"{simulator}, {options.errors:,} errors a batch, back end {velo.backend()}")
    ratios = []
    for _ in range(options.rounds):
        # This run never leaves Rust. It also draws each error, where Python converts and checks it.
        start = time.process_time()
        result = velo.dfr.run(
            decoder=options.decoder, key=key, trials=options.errors, threads=1, progress=False
        )
        middle = time.process_time()
        outcomes = simulator.decode(*key, errors)
        rust, python = len(errors) / (middle - start), len(errors) / (time.process_time() - middle)
        assert outcomes.failed.sum() == result.failures
        ratios.append(python / rust)
        print(f"Rust {rust:9,.0f}/s   Python {python:9,.0f}/s   {ratios[-1]:.1%}")
    print(f"median {statistics.median(ratios):.1%}, from {min(ratios):.1%} to {max(ratios):.1%}")


if __name__ == "__main__":
    main()
