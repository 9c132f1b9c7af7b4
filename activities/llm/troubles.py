"""A failed call in an author's words: what went wrong, and what would mend it."""

from dataclasses import dataclass

from activities.llm.failures import CallFailed, Cause, Trouble
from novel_store.book import paths
from schemas.words import NOTHING, Words, _, sentences

_BY_ITSELF = _("Inkgate will try again by itself.")
_SET_UP = _("To change the key, the address or the model, run `inkgate models --setup`.")


@dataclass(frozen=True)
class Explanation:
    plain: Words
    details: Words
    """The provider's own sentence, or the program's. A page folds it away."""
    in_a_terminal: Words = NOTHING

    @property
    def whole(self) -> Words:
        details = _("(Details: {details})", details=self.details) if self.details != NOTHING else NOTHING
        return sentences(self.plain, self.in_a_terminal, details)


def explain(failure: CallFailed, *, will_retry: bool = False) -> Explanation:
    what, advice = _told(failure.model)[failure.trouble or failure.cause]
    if failure.model and (failure.trouble not in (None, "model") or failure.cause == "billing"):
        what = _("{name}: {what}", name=failure.model, what=what)  # It says which provider is meant.
    plain = sentences(what, failure.advice or advice, _BY_ITSELF if will_retry else NOTHING)
    if failure.advice:
        return Explanation(plain, failure.words)
    if failure.cause == "overflow":
        smaller = _("Or lower [context] in {settings} and run `inkgate retry S0`.", settings=paths.SETTINGS)
        return Explanation(plain, failure.words, smaller)
    return Explanation(plain, failure.words, _SET_UP if failure.cause == "configuration" else NOTHING)


def _told(model: str) -> dict[Cause | Trouble, tuple[Words, Words]]:
    return {
        "key": (_("The provider does not accept the key."), _("Copy it again from the provider, or make a new one.")),
        "no_key": (_("The provider needs a key, and Inkgate has none for it."), _("Paste yours.")),
        "keyring": (
            _("The key is in your system's keyring, which is locked or does not answer."),
            _("Unlock it, or paste the key again."),
        ),
        "forbidden": (
            _("The provider will not serve this account, or this region."),
            _("Check the account with the provider, or choose another."),
        ),
        "model": (_("The provider has no model called {model}.", model=model), _("Choose one from its list.")),
        "address": (_("No model answers at that address."), _("Check the address, which usually ends in /v1.")),
        "certificate": (_("The provider's security certificate is not trusted."), NOTHING),
        "unreachable": (
            _("The provider cannot be reached."),
            _("Check your connection and the address. If the model runs on this computer, start it."),
        ),
        "rate_limit": (_("The provider is limiting how fast you may call it."), _("That usually passes in minutes.")),
        "transient": (_("The model {model} keeps failing.", model=model), _("The fault is probably the provider's.")),
        "billing": (_("Your account with the provider is out of credit."), _("Top it up.")),
        "content_block": (
            _("The model {model} refused the content.", model=model),
            _("Change the contract or the text, or give this role another model."),
        ),
        "overflow": (
            _("The model {model} cannot hold the prompt.", model=model),
            _("Enlarge the model's context, or choose a larger model."),
        ),
        "configuration": (
            _("The model {model} cannot be used as it is set up.", model=model),
            _("Check the key, the address and the model's name."),
        ),
        "unusable": (
            _("The model {model} gave three replies that could not be used.", model=model),
            _("Let it try again, or give this role a stronger model."),
        ),
    }
