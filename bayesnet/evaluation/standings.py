"""The result of a comparison: every fold's scores, and the ranking that they give."""

from typing import Any

import numpy as np
import pandas as pd

from bayesnet.errors import InputError

KEYS = ["model", "repeat", "fold"]
ABOUT_FITS = ["seconds", "converged", "approximate", "error"]
LOWER_IS_BETTER = ("rmse", "mae", "median_mae", "calibration_error", "clustering_error")
# Log scores of the weights themselves, which cannot be set against that of a tie's presence.
WEIGHT_SCORES = {"count": "count_log_score", "real": "density_log_score"}
CLEAR = 2  # standard errors


class Comparison:
    """`scores` has a row for each model and fold, and `table` one for each model, best first.

    In `table`, `difference` is the mean gap to the best model in `metric`, and `se` its paired standard error.
    """

    def __init__(self, scores: pd.DataFrame) -> None:
        scores = scores.reindex(columns=scores.columns.union(ABOUT_FITS, sort=False))
        finished = scores[scores["error"].isna()]
        for name in WEIGHT_SCORES.values():
            if name in scores and finished[name].notna().all():  # all model the weights, so rank by those
                scores = scores.rename(columns={"log_score": "tie_log_score", name: "log_score"})
        measured = list(scores.columns.drop([*KEYS, *ABOUT_FITS])) or ["log_score"]
        self.metric = next((name for name in ("rmse", "log_score") if name in measured), measured[0])
        self._metrics = sorted(measured, key=lambda name: name != self.metric)
        self.scores = scores.reindex(columns=[*KEYS, *self._metrics, *ABOUT_FITS]).astype(
            {"converged": "boolean", "approximate": "boolean", "seconds": float, "error": object}
        )
        self.scores["approximate"] = self.scores["approximate"].fillna(False).astype(bool)

    @property
    def table(self) -> pd.DataFrame:
        """Means over folds, the median seconds a fit, and how many fits converged and failed."""
        by_model, gaps = self.scores.groupby("model", sort=False), self.differences()
        means = by_model[self._metrics].mean()
        table = pd.concat([means.iloc[:, :1], gaps, means.iloc[:, 1:]], axis=1)
        judged, agreed = by_model["converged"].count(), by_model["converged"].sum()
        table["seconds"] = by_model["seconds"].median()
        table["converged"] = (agreed.astype(str) + " of " + judged.astype(str)).where(judged > 0, "")
        table["failed"] = by_model["error"].count()
        table["error"] = by_model["error"].first().where(table["failed"] > 0, "")
        return table.loc[gaps.index]

    @property
    def best(self) -> str | None:
        """The name of the first model in `table`, unless every fit failed."""
        return None if self.scores["error"].notna().all() else self.differences().index[0]

    def differences(self, metric: str | None = None, against: str | None = None) -> pd.DataFrame:
        """Each model's mean `difference` from the best, or from `against`, with its `se`, paired by fold.

        Repeats reuse the same pairs, so they steady the standard error and do not shrink it.
        """
        metric, names = metric or self.metric, self.scores["model"].unique()
        if metric not in (choices := [*self._metrics, "seconds"]):
            raise InputError(f"There is no score {metric!r}. Choose from: {', '.join(choices)}.")
        if against is not None and against not in names:
            raise InputError(f"There is no model {against!r}. Choose from: {', '.join(names)}.")
        wide = self.scores.pivot(index=KEYS[1:], columns="model", values=metric)[names]
        sign = -1 if metric in (*LOWER_IS_BETTER, "seconds") else 1
        # A mean over fewer folds may be a mean over easier ones, so models that miss some come last.
        standing = pd.DataFrame({"folds": wide.count(), "mean": sign * wide.mean()})
        order = standing.sort_values(["folds", "mean"], ascending=False, kind="stable").index
        gaps = wide.sub(wide[against or order[0]], axis=0)
        errors = np.sqrt((gaps.groupby("repeat").sem() ** 2).mean())
        return pd.DataFrame({"difference": gaps.mean(), "se": errors}).loc[order]

    @property
    def verdict(self) -> str:
        """Which model predicts best, and whether the folds can tell it from the others."""
        if self.best is None:
            return "Every fit failed."
        rivals = self.differences().iloc[1:].dropna(subset="difference")
        if rivals.empty:
            return f"{self.best} is the only model with a {self.metric}."
        words = f"{self.best} predicts best, by {self.metric}"
        if rivals["se"].isna().all():
            return f"{words}; one fold gives no standard error."
        close = rivals.index[~(rivals["difference"].abs() > CLEAR * rivals["se"])]
        if close.empty:
            return f"{words}, and leads every other model by more than {CLEAR} standard errors."
        return f"{words}, but is within {CLEAR} standard errors of {', '.join(close)}."

    @property
    def failures(self) -> list[str]:
        """A line for each model with a failed fit."""
        by_model = self.scores.groupby("model", sort=False)["error"]
        return [
            f"{name} failed on {errors.count()} of {errors.size} folds: {errors.dropna().iloc[0]}"
            for name, errors in by_model
            if errors.count()
        ]

    @property
    def approximate(self) -> bool:
        """Whether any fit was sampled approximately."""
        return bool(self.scores["approximate"].any())

    @property
    def notes(self) -> list[str]:
        """`failures`, then which fits did not converge or were approximate."""
        notes, scores = self.failures, self.scores
        if unsettled := (~scores["converged"]).sum():
            notes.append(f"{unsettled} fit(s) did not converge. Their scores pool all chains.")
        if self.approximate:
            notes.append(
                f"Sampled approximately: {', '.join(scores['model'][scores['approximate']].unique())}."
            )
        return notes

    def summary(self) -> str:
        table = self.table.drop(columns=["error", "failed"]).rename_axis(None)
        formats = {"seconds": "{:.1f}".format}
        shown = table.to_string(float_format="{:.4f}".format, formatters=formats, na_rep="")
        return "\n\n".join(filter(None, [self.verdict, shown, "\n".join(self.notes)]))

    def plot(self, metric: str | None = None, ax: Any = None) -> Any:
        """Box plots of a score over the folds."""
        from bayesnet import plot

        return plot.comparison(self, metric, ax=ax)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from bayesnet.report.display import comparison_html

        return comparison_html(self)
