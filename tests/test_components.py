"""What every trainable component must do."""

import pickle
import subprocess
import sys

import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example

from eventx_spacy import EventxError, from_dict, to_dict
from eventx_spacy.annotations.validate import validate
from eventx_spacy.shims import module_of

from .samples import COMPONENTS, without_scores

each = pytest.mark.parametrize("component", COMPONENTS, ids=lambda component: component.name)


def repeated(data, times):
    """One long document made of copies, with no sentence end among them."""
    text = data["text"].replace("。", "，")
    events = [
        {
            "type": e["type"],
            "trigger": {k: e["trigger"][k] + i * len(text) for k in ("start", "end")},
        }
        for i in range(times)
        for e in data.get("events", ())
    ]
    return {"text": text * times, "events": events}


def test_entry_points_need_no_import():
    script = f"""
import importlib.metadata, spacy
for name in {[component.architecture for component in COMPONENTS]}:
    spacy.registry.architectures.get(f"eventx.{{name}}.v1")
for factory in {[component.factory for component in COMPONENTS]}:
    assert spacy.blank("zh").add_pipe(factory).is_trainable
for point in importlib.metadata.distribution("eventx_spacy").entry_points:
    assert callable(point.load())
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@each
def test_it_overfits(component, trained):
    nlp = trained(component)
    assert component.score(nlp, component.examples(nlp)) == 1


@each
def test_gradients_reach_the_encoder(component):
    nlp = component.blank()
    examples = component.examples(nlp)
    nlp.initialize(lambda: examples)
    assert nlp.update(examples, sgd=False)["own"] > 0
    encoder = module_of(nlp.get_pipe("own").model.get_ref("encoder"))
    assert all(weights.grad.abs().sum() > 0 for weights in encoder.parameters())


@each
def test_tensors_are_made_on_the_device_of_the_weights(component, trained):
    """Stands in for a GPU: a tensor made on the default device would not be on the model's."""
    nlp = component.blank()
    examples = component.examples(nlp)
    nlp.initialize(lambda: examples)
    # An untrained one may find nothing, and then decodes nothing.
    expected = component.results(learned := trained(component))
    with torch.device("meta"):
        assert component.results(learned) == expected
        assert nlp.update(examples, sgd=False)["own"] > 0


@each
def test_a_missing_layer_gives_no_loss(component):
    nlp = component.blank()
    nlp.initialize(lambda: component.examples(nlp))
    assert nlp.update([Example(nlp.make_doc("仓库起火。"), nlp.make_doc("仓库起火。"))]) == {
        "own": 0
    }
    assert nlp.update([]) == {}


@each
def test_labels_given_missing_and_late(component, trained):
    learned = trained(component).get_pipe("own")
    nlp = component.blank()
    pipe, empty = nlp.get_pipe("own"), component.examples(nlp)[-1:]
    with pytest.raises(EventxError, match="not trained"):
        nlp("仓库起火。")
    with pytest.raises(EventxError, match="no labels"):
        pipe.initialize(lambda: empty)
    pipe.initialize(lambda: empty, labels=learned.label_data)
    with pytest.raises(EventxError, match="no labels"):
        pipe.initialize(lambda: empty)
    assert pipe.labels == learned.labels
    assert pipe.add_label(pipe.labels[0]) == 0
    with pytest.raises(EventxError, match="without the label"):
        pipe.add_label("迟到")


@each
def test_missing_events_are_judged_from_the_doc(component, trained):
    nlp = trained(component)
    if component.given == "nothing":
        assert to_dict(nlp("")) == {"text": "", nlp.get_pipe("own").gold_layer: []}
    else:
        with pytest.raises(EventxError, match="events were never set"):
            nlp("仓库起火。")


@each
def test_predictions_survive_disk_bytes_and_pickle(component, trained, tmp_path):
    nlp = trained(component)
    nlp.to_disk(tmp_path)
    copies = (
        spacy.load(tmp_path),
        component.blank().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    )
    for copy in copies:
        assert component.results(copy) == component.results(nlp)


@each
@pytest.mark.timeout(120)
def test_two_processes_after_a_threaded_run(component, trained):
    nlp, threads = trained(component), torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        expected = without_scores(component.results(nlp))
        assert without_scores(component.results(nlp, n_process=2, batch_size=1)) == expected
    finally:
        torch.set_num_threads(threads)


@each
def test_odd_docs_give_the_same_alone_and_in_a_batch(component, trained):
    nlp = trained(component)
    odd = [{"text": text} for text in ("", "好", " \n", "🔥")]
    data = [*odd, *component.data, repeated(component.data[0], 60)]
    together = component.results(nlp, data)
    for one, found in zip(data, together, strict=True):
        validate(found)
        assert found["text"] == one["text"]
        assert nlp.get_pipe("own").gold_layer in found
        assert without_scores(component.results(nlp, [one])) == [without_scores(found)]


@each
def test_predict_changes_nothing_and_a_rerun_adds_nothing(component, trained):
    nlp = trained(component)
    for data in component.data:
        doc = component.start(nlp, data)
        before = to_dict(doc)
        nlp.get_pipe("own").predict([doc])
        assert to_dict(doc) == before
        once = to_dict(nlp(doc))
        assert to_dict(nlp(doc)) == once


@each
def test_it_adds_nothing_that_the_user_holds(component, trained):
    nlp = trained(component)
    for data in component.data:
        found = to_dict(nlp(from_dict(nlp, data)))
        assert "own" not in str(found)


@each
def test_tokens_do_not_matter(component, trained):
    nlp = trained(component)
    host = spacy.blank("xx")
    host.tokenizer = lambda text: Doc(
        host.vocab,
        words=[text[i : i + 3] for i in range(0, len(text), 3)],
        spaces=[False] * -(-len(text) // 3),
    )
    host.add_pipe("own", source=nlp)
    assert component.results(host) == component.results(nlp)


@each
def test_threshold_and_skip_types(component, trained):
    source = trained(component)
    silent = [{"skip_types": list(source.get_pipe("own").schema.types)}]
    silent.append({"argument_threshold" if component.settings else "threshold": 1.1})
    for settings in silent:
        nlp = component.blank(**settings).from_bytes(source.to_bytes())
        assert "own" not in str(component.results(nlp))
