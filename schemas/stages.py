"""The names of a chapter's steps, of who works in them, and of what they can wait for."""

from typing import Literal, get_args

from schemas.words import Words

Stage = Literal["options", "S0", "S1", "S2", "S3", "S4", "S5", "S5b", "S6"]
STAGES: tuple[Stage, ...] = get_args(Stage)

Role = Literal["planner", "writer", "editor", "archivist", "auditor", "reviewer"]
ROLES: tuple[Role, ...] = get_args(Role)

WaitingFor = Literal["selection", "approval", "finding", "split", "agent", "model", "budget"]

STAGE_TITLES: dict[Stage, Words] = {
    "options": Words("options", "构思方向"),
    "S0": Words("S0 freeze the contract", "S0 冻结契约"),
    "S1": Words("S1 draft", "S1 起草"),
    "S2": Words("S2 quick check", "S2 快检"),
    "S3": Words("S3 repair", "S3 修订"),
    "S4": Words("S4 strict check", "S4 严检"),
    "S5": Words("S5 independent review", "S5 独立审读"),
    "S5b": Words("S5b cross-check", "S5b 交叉核对"),
    "S6": Words("S6 settle", "S6 定稿"),
}

WAIT_TITLES: dict[WaitingFor, Words] = {
    "selection": Words("the author to choose a direction", "作者选择方向"),
    "approval": Words("the author's approval", "作者批准"),
    "finding": Words("the author to decide a blocking finding", "作者裁定阻断问题"),
    "split": Words("the author to decide a split", "作者裁定分歧"),
    "agent": Words("an answer to a task", "任务的答复"),
    "model": Words("the model", "模型恢复"),
    "budget": Words("a higher spending limit", "提高花费上限"),
}
