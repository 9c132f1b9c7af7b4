from activities.halts import halt_for
from activities.llm.failures import AwaitingAgent
from inkgate.operations.answers import checked_question
from novel_store.book.questions import end_question, load_question, put_question
from novel_store.book.tasks import task_path
from schemas.user_config import Retries


def test_a_question_does_not_wait_for_an_answered_task_while_its_next_is_being_opened(book):
    name = put_question(book, checked_question(book, "Who has the key?", None, ""))
    first, second = (f"{name}.S4-1-{job}-1-0123456789ab" for job in ("searcher", "answerer"))
    writer = book.writer("call", name)
    writer.write(task_path(first), "A task.")
    end_question(load_question(book, name), halt_for(AwaitingAgent([first]), "S4", Retries(), rests=False))
    assert load_question(book, name).halt.tasks == [first]
    writer.remove(task_path(first))
    writer.write(task_path(second), "The next task.")
    assert load_question(book, name).is_due
