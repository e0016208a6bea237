"""AppWorld's tasks, in which a model writes Python against simulated apps."""

import json
import os
import re
from importlib.util import find_spec

from actions import tool_calls
from protocol import Environment, Failure, Json, missing, outcome, require_unfinished

SPLITS = ["train", "dev", "test_normal", "test_challenge"]
DATA = os.path.join(os.environ.get("APPWORLD_ROOT", "/opt/appworld"), "data")
FENCE = re.compile(r"```(?:python|py)?[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)
INSTRUCTIONS = """You do a task for your supervisor by using their apps from Python. Reply with code in a ```python block.
You then get what it printed. Variables are kept between steps.

- apis.api_docs.show_api_descriptions(app_name=...) lists an app's APIs.
- apis.api_docs.show_api_doc(app_name=..., api_name=...) describes one.
- apis.supervisor.show_account_passwords() gives the logins.
- apis.supervisor.complete_task() ends the task. If it is a question, pass answer=..."""
NO_CODE = "Error: there is no code in your reply. Put it in a ```python block."
TOOL = {
    "name": "execute",
    "description": "Run Python, which has the apps as `apis`, and get what it printed.",
    "parameters": {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]},
}


def check() -> None:
    if not find_spec("appworld"):
        raise missing("appworld", "pip install appworld==0.1.3.post1 && appworld install")
    if not os.path.isdir(DATA):
        raise Failure(501, f"{DATA} is missing. Run `appworld download data` in the folder that APPWORLD_ROOT names.")


def take_own_root() -> None:
    """AppWorld writes beside its data, which an image has read-only and which all episodes share."""
    os.symlink(DATA, "data")
    os.environ["APPWORLD_ROOT"] = os.getcwd()


def task_ids(split: str | None) -> list[str]:
    if (split := split or SPLITS[0]) not in SPLITS:
        raise Failure(400, f"split must be one of: {', '.join(SPLITS)}.")
    take_own_root()
    from appworld import load_task_ids

    return load_task_ids(split)


class AppWorldEpisode:
    def __init__(self, task_id: str) -> None:
        if task_id not in os.listdir(os.path.join(DATA, "tasks")):
            raise Failure(404, "There is no such task. Use an id from list_tasks.")
        take_own_root()
        from appworld import AppWorld

        self.world = AppWorld(task_id=task_id, experiment_name="tenantbox")
        self.is_finished = False

    def opening(self) -> list[Json]:
        task = self.world.task
        who = task.supervisor
        introduction = f"I am {who.first_name} {who.last_name}. My email is {who.email}, and my phone {who.phone_number}."
        return [
            {"role": "system", "content": f"{INSTRUCTIONS}\n\nThe apps: {json.dumps(task.app_descriptions)}"},
            {"role": "user", "content": f"{introduction}\n\n{task.instruction}"},
        ]

    def step(self, action: Json) -> Json:
        require_unfinished(self.is_finished)
        state = [call.answer(self.run((call.arguments or {}).get("code"))) for call in tool_calls(action)]
        if not state:
            state = [{"role": "user", "content": self.run("\n".join(FENCE.findall(action.get("content") or "")))}]
        self.is_finished = self.world.task_completed()
        return outcome(state, self.evaluate(sparse=False) if self.is_finished else None)

    def run(self, code: object) -> str:
        return self.world.execute(code) if isinstance(code, str) and code.strip() else NO_CODE

    def evaluate(self, sparse: bool) -> float:
        checks = self.world.evaluate()
        return float(checks.success) if sparse else checks.pass_count / max(checks.num_tests, 1)

    def info(self) -> Json:
        return {"tools": [TOOL]}


ENVIRONMENT = Environment(check, task_ids, AppWorldEpisode)
