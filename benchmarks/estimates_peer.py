"""NannyML's CBPE on the census data that it ships. Runs in an environment of its own, and saves arrays."""

import os
import sys
import time

import numpy as np

os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"  # or it reports each call to its makers


def main(path, *chunk_sizes):
    import nannyml

    reference, analysis, targets = nannyml.load_us_census_ma_employment_data()
    columns = ["predicted_probability", "prediction", "employed"]
    found = {"reference": reference[columns], "analysis": analysis.merge(targets, on="id")[columns]}
    for size in map(int, chunk_sizes):
        started = time.process_time()
        estimator = nannyml.CBPE(
            problem_type="classification_binary",
            y_pred_proba="predicted_probability",
            y_pred="prediction",
            y_true="employed",
            metrics=["accuracy"],
            chunk_size=size,
        )
        whole_chunks = analysis[: len(analysis) // size * size]
        table = estimator.fit(reference).estimate(whole_chunks).filter(period="analysis").to_df()
        found |= {f"seconds{size}": time.process_time() - started, f"estimates{size}": table["accuracy", "value"]}
    np.savez(path, **{name: np.asarray(values, dtype=float) for name, values in found.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
