import itertools

import numpy as np
import pytest
import torch

from eventx_spacy.layers.capsules import Capsules
from eventx_spacy.layers.crf import CRF
from eventx_spacy.layers.gat import GraphAttention
from eventx_spacy.layers.indrnn import IndRNN
from eventx_spacy.layers.labels import LabelLinear, copy_weights
from eventx_spacy.layers.lstm import BiLSTM, Dropout, quantise
from eventx_spacy.layers.pointers import Scored, decode_spans, pointer_targets
from eventx_spacy.layers.ragged import Layout
from eventx_spacy.layers.rgcn import RelationalGCN
from eventx_spacy.layers.set_decoder import matching_loss

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def all_paths(crf, emissions):
    """Every valid BIO path with its score."""
    for path in itertools.product(range(emissions.shape[1]), repeat=len(emissions)):
        steps = list(itertools.pairwise((0, *path)))
        if all(tag % 2 or tag == 0 or before in (tag, tag - 1) for before, tag in steps):
            moves = sum(crf.transitions[step] for step in steps[1:])
            yield path, float(emissions[range(len(path)), path].sum() + moves)


@torch.no_grad()
def test_crf_agrees_with_brute_force():
    crf, lengths = CRF(labels=2), [4, 1, 3, 4, 2]
    crf.transitions.normal_()
    emissions = 2 * torch.randn(len(lengths), 4, 5)
    mask = torch.arange(4) < torch.tensor(lengths)[:, None]
    best = crf.viterbi(emissions, mask)
    totals, spans = crf.log_sum(emissions, mask), crf.spans(emissions, mask, best)
    assert any(span.end - span.start > 1 for found in spans for span in found)
    for row, length in enumerate(lengths):
        paths = dict(all_paths(crf, emissions[row, :length]))
        total = np.logaddexp.reduce(list(paths.values()))
        assert tuple(best[row, :length].tolist()) == max(paths, key=paths.get)
        assert totals[row] == pytest.approx(total, abs=1e-4)
        tagged = {i: 2 * s.label + 1 + (i > s.start) for s in spans[row] for i in range(*s[1:3])}
        assert [tagged.get(i, 0) for i in range(length)] == best[row, :length].tolist()
        for label, start, end, score in spans[row]:
            own = tuple(best[row, start:end].tolist())
            having = [
                s
                for p, s in paths.items()
                if p[start:end] == own and p[end : end + 1] != (2 * label + 2,)
            ]
            assert score == pytest.approx(np.exp(np.array(having) - total).sum(), abs=1e-4)


def test_an_unlinked_crf_is_a_softmax():
    emissions = torch.randn(1, 4, 5)
    total = CRF(labels=2, linked=False).log_sum(emissions, torch.ones(1, 4, dtype=torch.bool))
    assert torch.allclose(total, emissions.logsumexp(2).sum())


def test_matching_loss_ignores_the_order_of_records():
    records = torch.tensor([[1, 2], [3, 0]])
    pointers = 20.0 * torch.nn.functional.one_hot(torch.tensor([[3, 0], [2, 2], [1, 2]]), 4)
    exists = torch.tensor([20.0, -20.0, 20.0])

    def loss(gold):
        return matching_loss(exists, pointers, gold, prior=torch.zeros(3, 2), empty_weight=0.2)

    assert loss(records) == loss(records.flip(0)) < 1e-3
    assert loss(torch.tensor([[1, 2], [3, 1]])) == pytest.approx(20, abs=0.01)


def test_pointers_give_back_adjacent_and_overlapping_spans():
    spans = [
        [Scored(0, 0, 2), Scored(1, 0, 2), Scored(1, 2, 3), Scored(0, 3, 5)],
        [],
        [Scored(0, 0, 1)],
    ]
    layout = Layout([5, 2, 1], device=CPU)
    assert decode_spans(pointer_targets(spans, layout, 2).numpy(), layout, 0.5) == spans


def test_a_span_scores_its_weakest_pointer_and_stays_in_its_sequence():
    table = np.array([[0.9, 0.0, 0.9], [0.0, 0.6, 0.8], [0.9, 0.0, 0.9], [0.0, 0.9, 0.9]])[:, None]
    layout = Layout([3, 1], device=CPU)
    assert decode_spans(table, layout, 0.5) == [[Scored(0, 0, 2, 0.6)], []]
    assert decode_spans(table, layout, 0.7) == [[], []]


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad])
def test_bilstm_equals_torchs_own_on_each_sequence(mode):
    layer, lengths = BiLSTM(width=8, dropout=0.0), [3, 700, 1, 6]
    vectors = torch.randn(sum(lengths), 8)
    with mode():
        together = layer(vectors, Layout(lengths, device=CPU)).split(lengths)
    for own, found in zip(vectors.split(lengths), together, strict=True):
        states = layer.directions[0](own)[0], layer.directions[1](own.flip(0))[0].flip(0)
        assert torch.allclose(found, layer.norm(own + 3 * torch.cat(states, dim=1)), atol=1e-4)


def test_bilstm_predicts_with_the_weights_that_it_has_now():
    layer, other = (BiLSTM(width=8, dropout=0.0) for _ in range(2))
    given = torch.randn(5, 8), Layout([2, 3], device=CPU)
    predict = torch.no_grad()(lambda: layer(*given))
    before = predict()
    layer(*given).mul(given[0]).sum().backward()
    torch.optim.SGD(layer.parameters(), lr=0.1).step()
    assert torch.allclose(predict(), layer(*given), atol=1e-5)
    assert not torch.allclose(predict(), before, atol=1e-3)
    layer.load_state_dict(other.state_dict())
    assert torch.allclose(predict(), other(*given), atol=1e-5)


def quantised(width):
    layer = BiLSTM(width=width, dropout=0.0).eval()
    given = torch.randn(500, width) * torch.linspace(0.2, 3, width), Layout([500], device=CPU)
    with torch.no_grad():
        full = layer(*given)
        quantise([layer], lambda: layer(*given))
    return layer, given, full


@torch.no_grad()
def test_bytes_are_near_full_precision_and_the_same_in_any_batch():
    layer, given, full = quantised(32)
    assert 0 < (layer(*given) - full).abs().mean() < 0.02
    lengths = [1, 40, 39, 38, 2, 300]
    # Quiet sequences beside loud ones, of which one is past the limits.
    parts = [torch.randn(n, 32) * size for n, size in zip(lengths, [1, 0.01, 50] * 2, strict=True)]
    alone = [layer(part, Layout([len(part)], device=CPU)) for part in parts]
    assert torch.equal(layer(torch.cat(parts), Layout(lengths, device=CPU)), torch.cat(alone))


def test_limits_are_saved_and_training_drops_them():
    (layer, given, full), other = quantised(8), BiLSTM(width=8, dropout=0.0).eval()
    other.load_state_dict(layer.state_dict())
    with torch.no_grad():
        assert torch.equal(other(*given), layer(*given))
    other.train()(*given)
    with torch.no_grad():
        assert torch.equal(other.eval()(*given), full)


def test_rival_spans_of_a_teacher_add_up_where_they_agree():
    spans = [Scored(0, 0, 3, 0.25), Scored(0, 1, 3, 0.5)]
    starts, ends, inside = pointer_targets([spans], Layout([3], device=CPU), 1)[:, 0].T.tolist()
    assert (starts, ends, inside) == ([0.25, 0.5, 0], [0, 0, 0.75], [0.25, 0.75, 0.75])


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.25)(torch.ones(201, 99))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


@torch.no_grad()
def test_graph_attention_equals_its_dense_form():
    layer, vectors = GraphAttention(width=6, heads=2, dropout=0.0), torch.randn(4, 6)
    senders, receivers = torch.tensor([0, 1, 1, 2]), torch.tensor([1, 0, 2, 1])
    assert torch.equal(layer(vectors, senders=senders, receivers=receivers), vectors)
    layer.gate.fill_(1)
    edges = torch.eye(4, dtype=torch.bool).index_put((receivers, senders), torch.tensor(True))
    values = layer.project(vectors).view(4, 2, 3).transpose(0, 1)
    own, other = (values @ side[..., None] for side in layer.attend)
    scores = torch.nn.functional.leaky_relu(own + other.transpose(1, 2), 0.2)
    mixed = (scores.masked_fill(~edges, -1e9).softmax(2) @ values).transpose(0, 1).flatten(1)
    expected = vectors + torch.nn.functional.elu(mixed)
    assert torch.allclose(layer(vectors, senders=senders, receivers=receivers), expected, atol=1e-5)


@torch.no_grad()
def test_each_relation_has_its_own_weights():
    layer, vectors = RelationalGCN(width=8, relations=["a", "b"]), torch.randn(3, 8)
    layer.relations.weight.normal_()
    one, other = (layer(vectors, edges=torch.tensor([[0, 1, relation]])) for relation in (0, 1))
    assert [torch.equal(a, b) for a, b in zip(one, other, strict=True)] == [True, False, True]


@torch.no_grad()
def test_indrnn_units_are_independent():
    layer, steps = IndRNN(input_width=2, width=3), torch.rand(5, 1, 2)
    layer.inputs.bias.fill_(2)
    before = layer(steps)
    layer.recurrent[0] = 0
    after = layer(steps)
    assert torch.equal(before[..., 1:], after[..., 1:])
    assert torch.equal(after[..., 0], layer.inputs(steps)[..., 0])


@torch.no_grad()
def test_routing_favours_the_capsule_on_which_votes_agree():
    layer = Capsules(inputs=2, input_width=1, outputs=2, width=1, iterations=1)
    layer.weights.copy_(torch.tensor([[[2.0, 2.0]], [[2.0, -2.0]]]))
    unrouted = layer(torch.ones(2, 1, 1))[0, 0]
    layer.iterations = 3
    assert unrouted < layer(torch.ones(2, 1, 1))[0, 0] < 1


def test_weights_move_by_label_name():
    old, new = (
        LabelLinear(width=4, labels=labels, each=3) for labels in (["a", "b"], ["b", "c", "a"])
    )
    copy_weights(old, new)
    vectors = torch.randn(1, 4)
    assert torch.allclose(new(vectors)[:, [2, 0]], old(vectors))
