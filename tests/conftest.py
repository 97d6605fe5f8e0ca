import os

import pytest
from hypothesis import settings

from studio.cli.app import main
from studio.folders import cache_dir
from studio.lean.job import Job
from studio.operations.setup.doctor import prepare_lean

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", max_examples=150, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def fresh_results(tmp_path_factory, worker_id):
    """Lean and the compiled worker come from the user's cache. Builds and evidence start empty."""
    prepare_lean(Job())
    base = tmp_path_factory.getbasetemp()
    cache = (base if worker_id == "master" else base.parent) / "cache"
    cache.mkdir(exist_ok=True)
    for name in ("toolchains", "workers"):
        (cache_dir() / name).mkdir(exist_ok=True)
        draft = cache / f"{name}-{worker_id}"
        draft.symlink_to(cache_dir() / name)
        draft.replace(cache / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STUDIO_CACHE_DIR", str(cache))
        yield


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("STUDIO_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture
def studio(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        output = capsys.readouterr()
        assert ended.value.code == status, output
        return output

    return run
