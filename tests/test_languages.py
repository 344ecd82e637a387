"""Nothing assumes Chinese. The samples are model-written and model-labelled."""

from collections import Counter

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from eventx_spacy import from_dict
from eventx_spacy.training.corpus import give

from .samples import FILLER, TRIGGERS, event

ENGLISH = "Firefighters arrived at noon. Then rescued two workers. The roof did not collapse."
UYGHUR = "ساقچىلار نەق مەيدانغا كەلدى. ئاندىن يارىدارلارنى قۇتقۇزدى. ماشىنا ئۆرۈلمىدى."
PAST, NEGATIVE = "Polarity=Pos|Tense=Past", "Polarity=Neg|Tense=Past"
SAMPLES = {
    "en": (ENGLISH, ["Firefighters", "arrived", "rescued", "roof", "collapse"]),
    # The last trigger is the stem of its word.
    "xx": (UYGHUR, ["ساقچىلار", "كەلدى", "قۇتقۇزدى", "ماشىنا", "ئۆرۈل"]),
}


@pytest.mark.parametrize("lang", SAMPLES)
def test_trigger_tagger_and_filler(lang, tmp_path):
    text, (crew, arrive, rescue, thing, fall) = SAMPLES[lang]
    events = [
        event(text, "move", arrive, Subject=crew),
        event(text, "act", rescue, Subject=(crew, 0)),
        event(text, "change", fall, Subject=thing),
    ]
    morphology = {crew: "Case=Nom", arrive: PAST, rescue: PAST, fall: NEGATIVE}

    def start(nlp, component):
        doc = nlp.make_doc(text)
        for token in doc:
            token.set_morph(
                next((m for word, m in morphology.items() if token.text.startswith(word)), "")
            )
        gold = from_dict(nlp, {"text": text, "events": events})
        return Example(give(gold, doc, component.given), gold)

    results = {}
    for component in (TRIGGERS, FILLER):
        nlp = component.blank(lang)
        component.overfit(nlp, [start(nlp, component)]).to_disk(tmp_path / component.name)
        nlp = spacy.load(tmp_path / component.name)
        results[component] = nlp(start(nlp, component).predicted)

    assert isinstance(results[TRIGGERS], Doc) and len(results[TRIGGERS]) < len(text) / 3
    found = [
        (e.type, text[e.trigger.start_char : e.trigger.end_char])
        for e in results[TRIGGERS]._.events
    ]
    assert found == [("move", arrive), ("act", rescue), ("change", fall)]
    (fill,) = results[FILLER]._.events[1].arguments
    assert (fill.offsets, fill.span.text) == ((0, len(crew)), crew)

    (passage,) = nlp.get_pipe("own").gold_items(start(nlp, FILLER), Counter())
    polarity, tense, case = passage.features[:, [4, 5, 16]].T.tolist()
    assert (polarity, tense) == ([2, 1], [2, 2])
    assert case[0] != case[1] == 0
