"""Write api.md from the docstrings: python docs/make_api.py"""

import inspect
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import bayesnet as bn
from bayesnet.diagnostics.predictive import PredictiveCheck
from bayesnet.embeddings.neural.result import NeuralResult
from bayesnet.embeddings.rating.result import RatingResult
from bayesnet.embeddings.walk.result import WalkResult
from bayesnet.evaluation.choice import Selection
from bayesnet.evaluation.stacked import Stacked
from bayesnet.evaluation.standings import Comparison

RESULTS = (WalkResult, NeuralResult, RatingResult, Stacked, Comparison, Selection, PredictiveCheck)
WITH_MEMBERS = (bn.Network, bn.Ratings, bn.Posterior, bn.Term, *RESULTS)
INTERNAL = {
    "stored",
    "restore",
    "row_scores",
    "link_columns",
    "from_records",
    "core_means",
    "ranks_all_pairs",
}


def signature(item: Any) -> str:
    parameters = [
        one.replace(annotation=one.empty)
        for one in inspect.signature(item).parameters.values()
        if one.name != "self"
    ]
    return str(inspect.Signature(parameters))


def entry(name: str, item: Any) -> Iterator[str]:
    call = name if item in WITH_MEMBERS else name + signature(item)
    yield f"### `{name}`\n\n```\n{call}\n\n{inspect.getdoc(item) or ''}".rstrip() + "\n```\n"
    if item in WITH_MEMBERS:
        yield "| Member | |\n|---|---|"
        for key, member in inspect.getmembers(item):
            is_value = isinstance(member, property | cached_property)
            if key[0] != "_" and key not in INTERNAL and (is_value or inspect.isroutine(member)):
                words = (inspect.getdoc(member) or "").partition("\n")[0].replace("|", r"\|")
                yield f"| `{key}{'' if is_value else signature(member)}` | {words} |"
        yield ""


def page() -> str:
    lines = ["# API reference\n\n`python docs/make_api.py` writes this page from the docstrings.\n"]
    for prefix, module in (("bn", bn), ("bn.datasets", bn.datasets), ("bn.plot", bn.plot)):
        lines.append(f"## `{prefix}`\n")
        for name in sorted(dir(module), key=str.lower):
            item = getattr(module, name)
            if name[0] == "_" or not getattr(item, "__module__", "").startswith(module.__name__):
                continue
            if inspect.isclass(item) and issubclass(item, BaseException):
                lines.append(f"### `{prefix}.{name}`\n\n{inspect.getdoc(item)}\n")
            else:
                lines += entry(f"{prefix}.{name}", item)
    lines.append("## Other results\n")
    return "\n".join([*lines, *(line for kind in RESULTS for line in entry(kind.__name__, kind))])


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
