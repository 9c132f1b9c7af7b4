"""Status, options, findings and state changes, laid out for a terminal."""

from collections.abc import Mapping

from activities.context.plan import describe
from inkgate.cli.console import Console
from inkgate.cli.revisions import show_versions
from inkgate.operations.plans import PlanView, warning_of
from inkgate.operations.revisions import Difference
from inkgate.operations.show import ChapterView, ShownFinding
from manuscripts.manuscript import listed
from manuscripts.prose import Prose
from novel_store.chapters.work import name_of
from novel_store.settlement.impact import issue_of
from novel_store.story.attention import Look
from novel_store.story.items import DOMAINS, domain, statement
from schemas.contract import Option
from schemas.delta import SUMMARIES, Change, Delta
from schemas.findings import Evidence, Finding
from schemas.impact import Impact
from schemas.vocabulary import code_word, label_name, term
from schemas.words import NOTHING, Words, _, joined, ngettext, verbatim

_STATUSES = {
    "open": NOTHING,
    "accepted_risk": _("accepted"),
    "rejected": _("dismissed"),
    "pending_decision": _("split"),
    "unverified": _("unverified: its quote is not in the text"),
}
_VERDICTS = {
    "upheld": _("A fresh auditor agrees"),
    "disputed": _("A fresh auditor disagrees"),
    "referred": _("S4 did not raise it"),
}


def show_chapter(out: Console, view: ChapterView, *, whole: bool = False) -> None:
    if view.prose:
        prose = Prose(view.prose)
        out.say(prose.title, bold=True)
        out.say("\n" + prose.numbered().replace("\n", "\n\n") + "\n")
        out.say(f"{view.text}  sha256 {view.hash}\n")
    elif view.contract:
        for label, line in view.contract.lines().items():
            out.say(_("  {name}: {what}", name=_label(label), what=line))
        out.say()
    show_options(out, view)
    if view.repaired:
        _list_findings(out, _("Repaired on the way here"), view.repaired)
    show_undone(out, view)
    for stage in sorted(
        {shown.stage for shown in view.findings} | ({"S4", "S5"} if view.stage in ("S5b", "S6") else set())
    ):
        if view.state != "settled":
            report = [shown for shown in view.findings if shown.stage == stage]
            out.say(
                ngettext(
                    "{stage} report: {count} finding", "{stage} report: {count} findings", len(report), stage=stage
                ),
                bold=True,
            )
            show_findings(out, report)
    if view.delta and view.difference and not whole:
        out.say()
        _show_difference(out, view, view.delta, view.difference)
    elif view.delta:
        out.say()
        show_delta(out, view.delta, view.needs_a_look, whole=whole)
        if not whole:
            _count_the_rest(out, view)
    show_impacts(out, view.impact)
    for line in view.unseen:
        out.say(line)
    if changed := ", ".join(view.changed_sources):
        review = f"inkgate review {view.chapter}"
        out.say(
            _("Changed since the review: {changed}. `{review}` checks against them.", changed=changed, review=review)
        )
    calls, tokens = int(view.spent["calls"]), view.spent["input_tokens"] + view.spent["output_tokens"]
    out.say(
        ngettext(
            "\n{count} model call, {tokens:,} tokens. {detail}",
            "\n{count} model calls, {tokens:,} tokens. {detail}",
            calls,
            tokens=tokens,
            detail=view.detail,
        )
    )


def show_undone(out: Console, view: ChapterView) -> None:
    if view.unrepaired:
        _list_findings(out, _("Sent to the editor, and not repaired"), view.unrepaired)
    if view.unheeded:
        out.say(_("The editor changed nothing for these notes."), bold=True)
        out.say("\n".join(f"  {line}" for note in view.unheeded for line in note.split("\n")) + "\n")


def _list_findings(out: Console, title: Words, findings: list[Finding]) -> None:
    out.say(title, bold=True)
    for finding in findings:
        out.say(f"  {finding.id} {out.text(code_word('severity', finding.severity))} {finding.issue}")
    out.say()


def show_options(out: Console, view: ChapterView) -> None:
    for option in view.options:
        _option(out, option, recommended=option.option_id == view.recommended)
    _why(out, view.recommended, view.why)
    if view.versions:
        show_versions(out, view.chapter, view.versions)


def _why(out: Console, recommended: str | None, why: str | None) -> None:
    if why:
        out.say(_("Why {recommended}: {why}", recommended=recommended, why=why))
        out.say(_("You can select, merge, edit, reject or defer."))


def _option(out: Console, option: Option, *, recommended: bool) -> None:
    mark = out.text(_("  (recommended)")) if recommended else ""
    out.say(f"{option.option_id}) {option.contract.title or ''}{mark}", bold=True)
    out.say(f"   {option.summary}")
    if option.contract.whats_new:
        out.say(_("   New: {whats_new}", whats_new=option.contract.whats_new))
    for point in option.contract.points or ():
        out.say(_("   From your outline: {point}", point=point))
    for number, beat in enumerate(option.contract.beat_lines(), 1):
        out.say(f"   {number}. {beat}")
    out.say(_("   Ends: {exit_state}", exit_state=option.contract.exit_state))
    for risk in option.risks:
        out.say(_("   Risk: {risk}", risk=risk))
    out.say()


def show_plan(out: Console, view: PlanView) -> None:
    if view.outline and not view.options:
        out.say(f"{describe(view.outline, 0, out.language, whole=True)}\n\n{view.path}")
    for option in view.options:
        mark = out.text(_("  (recommended)")) if option.option_id == view.recommended else ""
        title, __, rest = describe(option.outline, 0, out.language, whole=True).partition("\n")
        out.say(f"{option.option_id}) {title}{mark}", bold=True)
        risks = [out.text(_("Risk: ")) + risk for risk in option.risks]
        for line in (*rest.split("\n"), *(f"+ {statement(item, out.language)}" for item in option.proposals), *risks):
            out.say(f"   {line}")
        out.say()
    _why(out, view.recommended, view.why)
    if view.replaces:
        out.say(warning_of(view.replaces))
        out.say(_("`inkgate cancel {target}` keeps the plan as it is.", target=view.target))


def show_impacts(out: Console, impacts: list[Impact], *, with_issue: bool = True) -> None:
    for impact in impacts:
        own, earlier = (out.text(name_of(number)) for number in (impact.chapter, impact.against.chapter))
        earlier = out.text(_("The removed chapter")) if impact.against.removed else earlier
        out.say(f"  {own} {impact.id}".rstrip() + f"  {out.text(issue_of(impact)) if with_issue else impact.was}")
        out.say(f"      [{impact.paragraph}] «{impact.quote}»\n      {earlier}: «{impact.against.quote}»")


def show_findings(out: Console, findings: list[ShownFinding]) -> None:
    for shown in findings:
        show_finding(out, shown.finding, out.text(_STATUSES[shown.status]))
        if ruling := shown.ruling:
            verdict = _VERDICTS[ruling.verdict]
            out.say(
                "      " + out.text(_("{name}: {what}", name=verdict, what=ruling.reason) if ruling.reason else verdict)
            )


def show_finding(out: Console, finding: Finding, note: str = "") -> None:
    severity, category = code_word("severity", finding.severity), code_word("category", finding.category)
    head = joined([finding.id, severity, category], verbatim(" "))
    head = _("{name} ({kind})", name=head, kind=note) if note else head
    out.say(_("  {name}: {what}", name=head, what=finding.issue))
    if finding.span:
        out.say(f"      [{finding.span.paragraph}] «{finding.span.quote}»")
    if finding.claimed_quote:
        out.say(f"      [?] «{finding.claimed_quote}»")
    if finding.against:
        out.say(f"      {_against(out, finding.against)}")
    elif finding.cites and finding.raised_by != "code":
        text = " ".join(finding.cites.text.split())
        out.say(f"      [{out.text(_label(finding.cites.label))}] {text[:160]}{'…' if len(text) > 160 else ''}")
    if finding.fix:
        out.say(f"      → {finding.fix}")


def _label(label: str) -> Words:
    return label_name(label)._replace(en=label)


def _against(out: Console, against: Evidence) -> str:
    where = _("against chapter {chapter}, paragraph {paragraph}", chapter=against.chapter, paragraph=against.paragraph)
    where = where if against.paragraph else _("against your own canon")

    return f"{out.text(where)}: «{against.quote}» ({against.ref})"


def show_delta(out: Console, delta: Delta, looks: list[Look], *, whole: bool) -> None:
    """Those that need a look and, if `whole`, the rest by their domains."""
    out.say(_("State changes"), bold=True)
    for name in SUMMARIES:
        if text := getattr(delta, name):
            out.say(_("  {name}: {what}", name=code_word("summary", name), what=text))
    rest = {item.id: item for item in delta.items}
    if first := {look.id: rest.pop(look.id) for look in looks if look.id in rest}:
        out.say(f"  {out.text(_('Needs a look'))}", bold=True)
        show_looks(out, first, looks)
    for name, title in DOMAINS.items() if whole else ():
        if items := {ref: item for ref, item in rest.items() if domain(item) == name}:
            out.say(f"  {out.text(title)}", bold=True)
            show_items(out, items)


def show_briefly(out: Console, view: ChapterView) -> None:
    """For a chapter that waits, perhaps among others: a line for each change that needs a look."""
    if view.delta and view.difference:
        _show_difference(out, view, view.delta, view.difference)
    elif view.delta:
        count, work = len(view.needs_a_look), name_of(view.chapter)
        title = ngettext("{work}: {count} change needs a look", "{work}: {count} changes need a look", count, work=work)
        out.say(title, bold=True)
        show_looks(out, {item.id: item for item in view.delta.items}, view.needs_a_look, quotes=False)
        _count_the_rest(out, view)


def _show_difference(out: Console, view: ChapterView, delta: Delta, difference: Difference) -> None:
    changed = listed(difference.paragraphs) or "-"
    out.say(_("{work}, changed paragraphs: {changed}", work=name_of(view.chapter), changed=changed), bold=True)
    if difference.summary:
        out.say(_("  {name}: {what}", name=code_word("summary", "summary"), what=delta.summary))
    if added := {item.id: item for item in delta.items if item.id in difference.added}:
        out.say(_("  New or different state changes"), bold=True)
        show_looks(out, added, view.needs_a_look)
        looked_at = {look.id for look in view.needs_a_look}
        show_items(out, {name: item for name, item in added.items() if name not in looked_at})
    if difference.dropped:
        out.say(_("  No longer recorded"), bold=True)
    for item in difference.dropped:
        out.say(f"    {statement(item, out.language)}")
    same = len(delta.items) - len(added)
    out.say(_("  State changes as before: {count} (`inkgate show {number} --all`)", count=same, number=view.chapter))


def _count_the_rest(out: Console, view: ChapterView) -> None:
    if view.delta and (count := len(view.delta.items) - len(view.needs_a_look)):
        out.say(_("    Other changes: {count} (`inkgate show {number} --all`)", count=count, number=view.chapter))


def show_looks(out: Console, items: Mapping[str, Change], looks: list[Look], *, quotes: bool = True) -> None:
    for look in (look for look in looks if look.id in items):
        item = items[look.id]
        said = _("{name} ({kind})", name=statement(item, out.language), kind=term("look", look.why))
        out.say(f"    {look.id}  {out.text(said)}")
        if quotes or item.flagged:
            _show_grounds(out, item)
        if look.replaces and (quotes or look.is_grave):
            out.say(_("        replaces: {old}", old=look.replaces))


def how_to_decide(ref: str) -> Words:
    return _(
        "If it is true, `inkgate confirm {ref}` takes it in. If it is a slip, `inkgate confirm {ref} --drop`.", ref=ref
    )


def show_items(out: Console, items: Mapping[str, Change]) -> None:
    for name, item in items.items():
        out.say(f"    {name}  {statement(item, out.language)}")
        _show_grounds(out, item)


def _show_grounds(out: Console, item: Change) -> None:
    if item.span:
        out.say(f"        [{item.span.paragraph}] «{item.span.quote}»")
    elif not item.verified and item.claimed_quote is not None:
        out.say(_("        unverified: its quote is not in the text"))
    if flagged := item.flagged:
        out.say(_("        flagged: {issue}", issue=flagged.issue))
        if flagged.against:
            out.say(f"        {_against(out, flagged.against)}")
    if item.follows:
        out.say(_("        depends on {follows}", follows=item.follows))
