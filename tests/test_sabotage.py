"""The breaks of `python -m tests.sabotage` still fit the runtime and the catalogue."""

import shutil

import pytest

from tests.sabotage import BREAKS, Patch, scenario_path
from tests.scenario.project import CHECKOUT


@pytest.mark.parametrize("name", BREAKS)
def test_a_break_applies_compiles_and_is_undone(name, tmp_path):
    files = [patch.file for patch in BREAKS[name].patches]
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(next(CHECKOUT.glob(f"*/{file}")), tmp_path / file)

    def sources(folder):
        return {file: (folder / file).read_text("utf-8") for file in files}

    unbroken = sources(tmp_path)
    with BREAKS[name].made_in(tmp_path):
        for file, source in sources(tmp_path).items():
            assert source != unbroken[file]
            compile(source, file, "exec")
    assert sources(tmp_path) == unbroken
    assert all((CHECKOUT / scenario_path(each)).is_file() for _, each in BREAKS[name].cells)


@pytest.mark.parametrize("source", ["", "old old"])
def test_a_patch_that_has_no_single_place_is_refused(source):
    with pytest.raises(LookupError, match="mend the patch"):
        Patch("a.py", "old", "new").applied_to(source)
