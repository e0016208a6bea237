"""Stands in for the part of appworld 0.1.3.post1 that the sandbox uses, with one app and made-up tasks."""

import contextlib
import io
import json
import os
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(os.environ["APPWORLD_ROOT"])


def load_task_ids(dataset_name="train"):
    return (ROOT / "data/datasets" / f"{dataset_name}.txt").read_text().split()


class AppWorld:
    def __init__(self, task_id, experiment_name):
        specs = json.loads((ROOT / "data/tasks" / task_id / "specs.json").read_text())
        # As the real one does, so a root that is read-only fails here too.
        (ROOT / "experiments/outputs" / experiment_name).mkdir(parents=True)
        self.wanted, self.payments, self.is_complete = (specs["friend"], specs["dollars"]), [], False
        self.task = SimpleNamespace(
            instruction=f"Pay {specs['friend']} ${specs['dollars']}.",
            supervisor=SimpleNamespace(first_name="Test", last_name="User", email="test@example.com", phone_number="0"),
            app_descriptions={"wallet": "Sends money."},
        )
        wallet = SimpleNamespace(pay=lambda to, dollars: self.payments.append((to, dollars)))
        supervisor = SimpleNamespace(complete_task=lambda: setattr(self, "is_complete", True))
        self.variables = {"apis": SimpleNamespace(wallet=wallet, supervisor=supervisor)}

    def execute(self, code):
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(code, self.variables)
        except Exception as fault:
            return f"Execution failed. {fault!r}"
        return printed.getvalue() or "Execution successful."

    def task_completed(self):
        return self.is_complete

    def evaluate(self):
        checks = [self.is_complete, self.payments == [self.wanted]]
        return SimpleNamespace(pass_count=sum(checks), num_tests=len(checks), success=all(checks))
