"""Votes, and new comments, in a line."""

from typing import TYPE_CHECKING

from schemas.feedback import AGAINST, IN_FAVOUR
from schemas.words import NOTHING, Words, _, joined, ngettext, pgettext, sentences

if TYPE_CHECKING:
    from inkgate.operations.new_feedback import News
    from inkgate.operations.threads import Tally

_CHOICES = {IN_FAVOUR: _("In favour"), AGAINST: pgettext("vote", "Against")}


def tally_in_words(tally: "Tally") -> Words:
    def counted(choice: str, count: int) -> Words:
        name = _CHOICES.get(choice) or _("Option {letter}", letter=choice)
        said = _("{name}: {what}", name=name, what=count)
        return _("{said} ({names})", said=said, names=tally.voters[choice]) if count else said

    counts = joined((counted(*each) for each in tally.counts.items()), pgettext("between clauses", "; "))
    needs = _(
        "Approval needs {required} in favour, and has {count}.",
        required=tally.required,
        count=tally.counts.get(IN_FAVOUR),
    )
    earlier = ngettext(
        "{count} vote was on an earlier version, and does not count.",
        "{count} votes were on an earlier version, and do not count.",
        tally.earlier,
    )
    return sentences(
        _("Votes. {counts}.", counts=counts),
        needs if tally.required else NOTHING,
        earlier if tally.earlier else NOTHING,
    )


def news_in_words(new: "News") -> Words:
    counts = [
        ngettext("{count} new comment", "{count} new comments", new.comments) if new.comments else NOTHING,
        ngettext("{count} new vote", "{count} new votes", new.votes) if new.votes else NOTHING,
    ]
    return _("Chapter {number} has {counts}: see `inkgate comments {number}`.", number=new.chapter, counts=counts)
