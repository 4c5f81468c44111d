from clivet_parrot.logs import ParrotFiles, ParrotFormat
from clivet_runtime.clis.cli import Cli, HomeFolder
from clivet_runtime.clis.logs import Logs
lazy from clivet_parrot.lab import LAB


class Parrot(Cli):
    name = "parrot"
    title = "Parrot"
    home = HomeFolder("PARROT_HOME", ".parrot")
    sessions = Logs(ParrotFiles(), ParrotFormat())

    @property
    def lab(self):
        return LAB


CLI = Parrot()
