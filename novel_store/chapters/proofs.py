"""Proofs that whoever sends a decision can read the book's folder.

Anyone on the machine can signal a workflow, and read what others have signalled. So a decision is first kept in the
book, under a random code: its proof. A proof stands for that one decision, on that work as it stands, in that folder,
and is spent once a worker has seen it. The file of proofs can be deleted at any moment.
"""

import secrets
from contextlib import suppress

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.chapters.work import Work
from novel_store.disk.files import to_json
from schemas.base import Record, digest
from schemas.decision import Decision
from schemas.errors import InkgateError

_FOLDER = f"{paths.SCRATCH}/proofs"


class Proven(Record):
    decision: Decision
    unsigned: bool = False
    """Its sender may still give the id, the name and the reason."""


class _Proofs(Record):
    state: str
    unspent: dict[str, Proven]


def issue_proof(work: Work, decision: Decision) -> str:
    """The caller has held the book's lock since loading the work."""
    proofs, proof = _current(work), _new_code()
    proofs.unspent[proof] = Proven(decision=decision)
    _save(work, proofs)
    return proof


def offer_proofs(work: Work, decisions: list[Decision]) -> list[str]:
    """Likewise, for decisions that have yet to be taken. Asking again gives the same proofs, until they are spent."""
    proofs, offered = _current(work), []
    known = {proven.decision.model_dump_json(): proof for proof, proven in proofs.unspent.items() if proven.unsigned}
    for decision in decisions:
        offered.append(known.get(decision.model_dump_json()) or _new_code())
        proofs.unspent[offered[-1]] = Proven(decision=decision, unsigned=True)
    if set(offered) - set(known.values()):
        _save(work, proofs)
    return offered


def proven_by(work: Work, proof: str) -> Proven | None:
    return _current(work).unspent.get(proof)


def spend_proofs(work: Work, signalled: str) -> None:
    """Any that a signal has made public, whatever came of it. The caller holds the book's lock."""
    if not (proofs := _read(work)):
        return
    unspent = {proof: proven for proof, proven in proofs.unspent.items() if proof not in signalled}
    if not unspent or proofs.state != _state(work):
        _writer(work).remove(_path(work))
    elif unspent != proofs.unspent:
        _save(work, _Proofs(state=proofs.state, unspent=unspent))


def _state(work: Work) -> str:
    """While stages are running it changes only with a decision, or `cancel` could never catch up with them."""
    book, target, progress, at = work.book, work.target, work.progress, work.position()
    settled = book.settlement(target).text_sha256 if isinstance(target, int) and book.is_settled(target) else None
    resting = None if at.runnable else [[entry.seal for entry in progress.entries[-1:]], at.seen, at.seen_delta]
    return digest([book.place, target, progress.decisions()[-1:], settled, resting])


def _current(work: Work) -> _Proofs:
    proofs, state = _read(work), _state(work)
    return proofs if proofs and proofs.state == state else _Proofs(state=state, unspent={})


def _read(work: Work) -> _Proofs | None:
    with suppress(InkgateError):
        return work.book.read(_Proofs, _path(work))
    return None


def _save(work: Work, proofs: _Proofs) -> None:
    writer, ignore = _writer(work), f"{_FOLDER}/.gitignore"
    if not work.book.has(ignore):
        # Many a folder is readable by everyone only because nobody thought about it.
        writer.check(ignore).parent.mkdir(0o770, exist_ok=True)
        writer.write(ignore, "*\n")  # The author may have deleted the book's own.
    writer.write(_path(work), to_json(proofs.data()), may_lag=True)


def _new_code() -> str:
    return secrets.token_hex(8)


def _path(work: Work) -> str:
    return f"{_FOLDER}/{work.paths.work_id}.json"


def _writer(work: Work) -> Writer:
    return Writer(work.book.root, "proof", [f"{_FOLDER}/*"])
