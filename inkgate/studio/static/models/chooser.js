// Choosing a model: a provider and its key, then one of its models. It is no `form`, which would store the key.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { _, languages, pick, sentences } from "../say.js";
import { show, troubleOf } from "../stage.js";
import { button, toast, whileBusy } from "../widgets.js";
import { explained } from "./stoppage.js";

const option = (value, label) => h("option", { value }, label);
const group = (label, options) => options.length > 0 && h("optgroup", { label }, options);
const field = (label, input, ...more) => h("label.field", h("span", label), input, more);
const half = (label, input) => h("label.field.half", h("span", label), input);
const line = (name, more) => h("input", { name, autocomplete: "off", spellcheck: "false", ...more });

function providerMenu({ known, connected }, value) {
  const others = known.filter(({ address }) => !connected.some((own) => own.address === address));
  const inRegion = (wanted) =>
    others.filter(({ region }) => region === wanted).map(({ id, name }) => option(id, pick(name)));
  const regions = [group(_("In China"), inRegion("china")), group(_("International"), inRegion("world"))];
  return h(
    "select",
    { name: "provider", value },
    option("", _("Choose a provider…")),
    group(
      _("Connected"),
      connected.map(({ endpoint, name }) => option(`own:${endpoint}`, pick(name))),
    ),
    languages.page === "zh" ? regions : regions.reverse(),
    group(_("On this computer"), inRegion("local")),
    option("other", _("Another address")),
    option("agent", _("A coding agent, or myself by hand")),
  );
}

/** `place` is what the model is for, and `now` the one that is there. */
export function chooser(data, { place = {}, now, others, done } = {}) {
  const provider = providerMenu(data, now?.endpoint ? `own:${now.endpoint}` : "");
  const address = line("address", { inputmode: "url", placeholder: "https://api.example.com/v1" });
  const [key, keyHint] = [line("key", { type: "password" }), h("small")];
  const [listed, typed, typedHint] = [h("select", { name: "model" }), line("model_name"), h("small")];
  const [sent, received] = ["input", "output"].map((name) => line(name, { type: "number", min: 0, step: "any" }));
  const onlyHere = h("input", { type: "checkbox", name: "only_this_book", checked: Boolean(place.only_this_book) });
  const [price, trouble] = [h("p.estimate", { role: "status" }), h(".trouble", { role: "alert" })];
  const submit = h("button.primary");
  const anyway = button(_("Save without a test"), () => connect(false).catch(refused));
  const rows = {
    provider: field(_("Provider"), provider),
    address: field(_("Address"), address),
    key: field(_("API key"), key, keyHint),
    listed: field(_("Model"), listed),
    typed: field(_("The model’s name"), typed, typedHint),
    onlyHere: h("label.field.check", h("span", _("Only for this book")), onlyHere),
  };
  const ownPrices = h(
    "details",
    h("summary", _("Enter its price")),
    h("p.quiet", _("For a million tokens, as the provider lists it. Write 0 if it is free.")),
    h(".fields", half(_("Price of input"), sent), half(_("Price of output"), received)),
  );
  const aboutTest = h("p.quiet", pick(data.test));
  const agentNote = h("p.quiet", _("Each call becomes a task, which your agent or you answer. It needs no key."));
  let models = null;
  let turn = 0;

  const own = () => data.connected.find(({ endpoint }) => `own:${endpoint}` === provider.value);
  const known = () => data.known.find(({ id }) => id === provider.value);
  const isAgent = () => provider.value === "agent";
  const model = () => listed.value || typed.value.trim();
  const where = () => (isAgent() ? { agent: true } : own() ? { endpoint: own().endpoint } : { address: address.value });

  function asked(more) {
    const prices = sent.value && received.value ? { input: Number(sent.value), output: Number(received.value) } : null;
    return {
      choice: { ...where(), model: model(), prices, ...more },
      place: { ...place, only_this_book: onlyHere.checked },
      language: languages.page,
    };
  }

  function arrange() {
    const [called, isListed] = [provider.value && !isAgent(), Boolean(models)];
    const shown = [
      [rows.address, called && !own()],
      [rows.key, called],
      [rows.listed, models?.length],
      [rows.typed, isListed && !listed.value],
      [rows.onlyHere, data.limits && (isListed || isAgent())],
      [agentNote, isAgent()],
      ...[price, ownPrices, aboutTest, anyway].map((part) => [part, isListed]),
    ];
    for (const [part, wanted] of shown) part.hidden = !wanted;
    submit.textContent = isAgent() ? _("Use an agent") : isListed ? _("Test and use") : _("Show its models");
    keyHint.textContent = own()?.has_key
      ? _("Leave it empty to keep the key that you saved.")
      : known()?.region === "local"
        ? _("A model on this computer usually needs none.")
        : _("Make one on the provider’s website. It stays on this computer, and goes only to this address.");
  }

  /** A list and a price are of the provider that they were asked of. */
  function startOver() {
    turn++;
    models = null;
    fill(trouble);
    arrange();
  }

  async function list() {
    if (!provider.value) throw new Error(_("Choose a provider first."));
    const mine = ++turn;
    const answer = await post("models/list", { ...where(), key: key.value });
    if (mine !== turn) return;
    ({ models } = answer);
    if (!own()) address.value = answer.address;
    const before = now?.endpoint && now.endpoint === own()?.endpoint ? now.model : "";
    fill(
      listed,
      models.map((name) => option(name, name)),
      option("", _("Another name…")),
    );
    if (before) listed.value = models.includes(before) ? before : "";
    if (!listed.value) typed.value ||= before;
    typedHint.textContent = models.length ? "" : _("The provider gave no list. Type the name as its website has it.");
    fill(trouble, answer.trouble && explained(answer.trouble));
    arrange();
    if (!answer.trouble) (models.length ? listed : typed).focus();
    showPrice();
  }

  async function showPrice() {
    const wanted = JSON.stringify(asked());
    const answer = model() ? await post("models/price", asked()).catch(() => null) : null;
    if (wanted !== JSON.stringify(asked())) return;
    price.textContent = answer ? pick(answer.words) : "";
    if (answer && answer.cost === null) ownPrices.open = true;
  }

  function anotherModel() {
    sent.value = received.value = "";
    arrange();
    showPrice();
  }

  async function connect(test) {
    if (!sent.value !== !received.value) throw new Error(_("Give both prices, or neither."));
    fill(trouble);
    const answer = await post("models/connect", { ...asked({ key: key.value }), test });
    if (answer.trouble) return fill(trouble, explained(answer.trouble, null, " ", _("Nothing was saved.")));
    key.value = "";
    toast(sentences(...answer.told.map(pick)));
    done?.();
    await show("asked");
  }

  const refused = (error) => fill(trouble, troubleOf(error));

  provider.onchange = () => {
    address.value = known()?.address ?? "";
    key.value = typed.value = sent.value = received.value = ""; // One provider's key must not go to another.
    startOver();
  };
  address.oninput = key.oninput = startOver;
  listed.onchange = anotherModel;
  typed.oninput = sent.oninput = received.oninput = showPrice;
  function onsubmit(event) {
    event.preventDefault();
    whileBusy(submit, () => (models || isAgent() ? connect(true) : list()), refused);
  }
  arrange();
  const parts = [h(".fields", Object.values(rows)), agentNote, price, ownPrices, aboutTest, trouble];
  return h("form.chooser", { onsubmit }, parts, h(".actions", submit, anyway, others));
}
