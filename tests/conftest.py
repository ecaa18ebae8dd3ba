import pytest
from click.testing import CliRunner

from meta.cli.main import program


@pytest.fixture
def meta(tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder: `meta("parse", "g.xml", input="a b")`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        return CliRunner().invoke(program, list(map(str, arguments)), input=input, catch_exceptions=False)

    return run
