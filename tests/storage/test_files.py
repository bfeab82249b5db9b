import os

import h5py
import numpy as np
import pytest
import xarray as xr

import bayesnet as bn
from bayesnet.storage import atomic_write, netcdf, pack, read_groups, write_groups


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "北京 1.nc"
    write_groups(path, {"values": pack(numbers=np.linspace(0, 1, 500))}, note="kept")
    return path


def test_other_programs_read_the_file(saved):
    with xr.open_datatree(saved) as tree:
        np.testing.assert_array_equal(tree["values"]["numbers"], np.linspace(0, 1, 500))
        assert (tree.attrs["bayesnet_format"], tree.attrs["note"]) == (1, "kept")


def test_no_changed_bit_and_no_cut_goes_unnoticed(saved):
    whole, random = saved.read_bytes(), np.random.default_rng(0)
    for at in [*random.integers(8, len(whole), 40), len(whole) - 1]:
        flipped = whole[:at] + bytes([whole[at] ^ 1 << random.integers(8)]) + whole[at + 1 :]
        for contents in flipped, whole[:at]:
            saved.write_bytes(contents)
            with pytest.raises(bn.InputError, match="is damaged"):
                read_groups(saved)


def test_a_newer_file_asks_for_an_upgrade(saved, monkeypatch):
    with h5py.File(saved, "r+") as file:
        file.attrs["bayesnet_format"] = 99
    with pytest.raises(bn.InputError, match=r"newer bayesnet, in format 99.*Upgrade"):
        bn.load(saved)
    with monkeypatch.context() as patch:
        patch.setattr(netcdf, "FORMAT_VERSION", 2)
        write_groups(saved, {})
    with pytest.raises(bn.InputError, match="in format 2"):
        bn.load(saved)


def test_what_is_not_a_saved_fit_is_named_as_such(saved, tmp_path):
    xr.Dataset({"x": 1}).to_netcdf(tmp_path / "other.nc", engine="h5netcdf")
    (tmp_path / "edges.csv").write_text("a,b\n")
    (tmp_path / "empty.nc").touch()
    messages = {
        "other.nc": "not a file that bayesnet saved",
        "edges.csv": "not a file that bayesnet saved",
        "empty.nc": "is damaged",
        "absent.nc": "No such file",
        ".": "cannot be read",
        saved.name: "no finished fit",
    }
    for name, message in messages.items():
        with pytest.raises(bn.InputError, match=message):
            bn.load(tmp_path / name)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(saved):
    before = saved.read_bytes()
    with pytest.raises(KeyboardInterrupt), atomic_write(saved) as partial:
        partial.write_text("half")
        assert saved.read_bytes() == before
        raise KeyboardInterrupt
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_a_write_follows_a_link_and_keeps_the_mode(saved, tmp_path):
    saved.chmod(0o600)
    (link := tmp_path / "link").symlink_to(saved)
    with atomic_write(link) as partial:
        partial.write_text("new")
    assert link.is_symlink()
    assert (saved.read_text(), saved.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_path_that_cannot_be_written_says_why(tmp_path):
    for path, message in (
        (tmp_path, "is a folder"),
        (tmp_path / "no" / "fit.nc", "no folder"),
        (3, "must be text"),
    ):
        with pytest.raises(bn.InputError, match=message):
            write_groups(path, {})
