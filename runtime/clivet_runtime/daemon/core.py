"""The task logic, put together."""

from clivet_runtime.daemon.approvals import Approvals
from clivet_runtime.daemon.conversation import Conversation
from clivet_runtime.daemon.delivery import Delivery
from clivet_runtime.daemon.ledger import Ledger, Processes
from clivet_runtime.daemon.tasks import Tasks
from clivet_runtime.daemon.turns import Turns


class Core:
    def __init__(self, ledger: Ledger, processes: Processes, concurrency: int) -> None:
        self.ledger = ledger
        self.store = ledger.store
        self.approvals = Approvals(ledger, processes)
        self.tasks = Tasks(ledger, processes, self.approvals, concurrency)
        self.conversation = Conversation(ledger, self.tasks)
        self.delivery = Delivery(ledger)

    def turns(self, task: str) -> Turns:
        """For a new process of the task."""
        return Turns(self.ledger, self.tasks, self.approvals, task)
