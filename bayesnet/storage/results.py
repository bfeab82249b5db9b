"""A result as one file: its own groups, and one more for its class, model and seed."""

from os import PathLike
from typing import Any

from bayesnet.errors import InputError
from bayesnet.storage.netcdf import read_groups, write_groups
from bayesnet.storage.packing import fingerprint, pack
from bayesnet.storage.registry import is_ours
from bayesnet.storage.unpacking import own_parts_from, registered, unpack

DESCRIPTION = "model"


def save_result(result: Any, path: str | PathLike[str]) -> None:
    kind = type(result)
    if not is_ours(kind):
        raise InputError(f"{kind.__name__} is your own class, so a file could not be opened as one again.")
    groups = {**result.stored(), DESCRIPTION: pack(model=result.model, seed=result.seed)}
    write_groups(path, groups, result=kind.__name__, model=ascii(result.model), software=result.software)


def load_result(path: str | PathLike[str], model: Any = None) -> Any:
    groups, attributes = read_groups(path)
    if "result" not in attributes:
        raise InputError(f"{path} holds no finished fit. If it is a checkpoint, give it as checkpoint=.")
    try:
        with own_parts_from(model):
            saved = unpack(groups.pop(DESCRIPTION))
            if model is not None and fingerprint(model) != fingerprint(saved["model"]):
                raise InputError(f"It was fitted with {saved['model']!r}, and not with {model!r}.")
            result = registered(attributes["result"]).restore(groups, saved["model"], saved["seed"])
        vars(result)["software"] = attributes["software"]
        return result
    except InputError as error:
        raise InputError(f"{path} cannot be opened. {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path} does not hold what this bayesnet expects ({error!r}). "
            f"Open it with the version that saved it, {attributes.get('bayesnet_version')}."
        ) from error
