from tests.reports.conftest import clivet, evidence

__all__ = ["clivet", "evidence"]
