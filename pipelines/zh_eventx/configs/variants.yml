# How each config of zh_eventx differs from the template in the repository's configs/.
changes:
  finders:
    paths: {train: [corpus/news/train, corpus/mapped], dev: corpus/news/dev, syntax: training/syntax/model}
    components.news_triggers:
      factory: eventx_trigger_tagger
      threshold: 0.35
      scorer: {"@scorers": eventx.scorer.v1, measures: [trigger_id, trigger, planned, negated]}
      model: {"@architectures": eventx.TriggerTagger.v2, dropout: 0.1}
    components.news_arguments:
      factory: eventx_table_tagger
      given_triggers: true
      across_sentences: true
      scorer: {"@scorers": eventx.scorer.v1, measures: [argument_any]}
      model: {"@architectures": eventx.TableTagger.v1, own_width: 128, dropout: 0.1}
    initialize.components.*.types: labels/types.jsonl
    training.score_weights: {trigger_id_f: null, argument_f: null, trigger_f: 0.5, argument_any_f: 0.5}
  # The encoder is frozen once it is distilled.
  on_frozen:
    components.*.model.encoder: {"@architectures": eventx.SharedEncoder.v1, source: training/distilled}
    training.batcher: {size: 4000, swap: 0.0}
    training.optimizer: {"@optimizers": eventx.Muon.v1, L2: 0.05}
    training.optimizer.learn_rate: {"@schedules": eventx.WarmupLinear.v1, initial_rate: 0.004, warmup_steps: 20, total_steps: "${training.max_steps}"}
  on_events:
    corpora: {train: {given: arguments}, dev: {given: arguments}}
    paths.train: [corpus/links/news.jsonl, corpus/links/cec.train.jsonl]
    paths.dev: [corpus/news/dev, corpus/links/cec.dev.jsonl]
  open_types:
    paths.dev: corpus/news/open/dev.jsonl
    initialize.components.*.types: [labels/types.jsonl, labels/open_types.jsonl]
    training: {max_steps: 750, eval_frequency: 750}
  trees:
    corpora.train: {"@readers": spacy.Corpus.v1, path: corpus/syntax/train.spacy, gold_preproc: false}
    corpora.dev: {"@readers": spacy.Corpus.v1, path: corpus/syntax/dev.spacy, gold_preproc: false}
  records:
    paths: {train: [corpus/chfinann/train, corpus/notices.jsonl], dev: corpus/chfinann/dev}
    components.*: {threshold: 0.6, skip_plain_sentences: 0.75, model: {depth: 1, dropout: 0.15}}
    training: {max_steps: 3000, eval_frequency: 300, batcher: {size: 5000, restyle: 0.25, repeat: 0.15}}
    training.optimizer.learn_rate: {initial_rate: 0.003, warmup_steps: 50}
  finance:
    paths: {train: [corpus/fewfc/train, corpus/quiet_events.jsonl], dev: corpus/fewfc/dev, syntax: training/syntax/model}

files:
  # The student as distillation finds it: its labels, its shapes, and a few steps.
  begin:
    - finders
    - components.temporal_linker:
        factory: eventx_temporal_linker
        model: {"@architectures": eventx.TemporalLinker.v1, dropout: 0.1, unmarked_weight: 1.0}
      components.causal_tagger:
        factory: eventx_causal_tagger
        model: {"@architectures": eventx.CausalTagger.v1, dropout: 0.1}
    - components.*.model.encoder: {"@architectures": eventx.JointEncoder.v1, words: training/words.npz, dropout: 0.05}
      training: {max_steps: 30, eval_frequency: 30, batcher: {size: 5000, swap: 0.0}}
      training.optimizer: {"@optimizers": eventx.Muon.v1, L2: 0.1, learn_rate: 0.002}
  final:
    - finders
    - on_frozen
    - initialize.components.news_triggers.start_from: training/distilled:news_triggers
      initialize.components.news_arguments.start_from: training/distilled:news_arguments
      # The hard cases are few, and the encoder has not learned the unsure ones by heart.
      paths.train:
        [corpus/news/train, corpus/mapped, corpus/mapped,
         &hard corpus/news/train/hard.jsonl, *hard, *hard, *hard,
         &unsure corpus/news/train/unsure.jsonl, *unsure,
         &doubtful corpus/news/train/doubtful.jsonl, *doubtful,
         corpus/news/train/composed.jsonl, corpus/news/train/written.jsonl]
      paths.syntax: training/shared_syntax/model
      training: {max_steps: 2400, eval_frequency: 800, batcher: {size: 5000, run_on: 0.02}}
      training.optimizer.learn_rate.initial_rate: 0.001
  triggers:
    - components.news_triggers:
        factory: eventx_trigger_tagger
        threshold: 0.45
        scorer: {"@scorers": eventx.scorer.v1, measures: [trigger_id, trigger, planned, negated]}
        model: {"@architectures": eventx.TriggerTagger.v2, dropout: 0.1, word_width: 64}
    - on_frozen
    # The encoder has not met the everyday words, so they are named again.
    - paths.train: [corpus/triggers.jsonl, corpus/mapped, &w corpus/news/extra/wording.jsonl, *w, *w, *w, *w, *w, *w, *w]
      paths.dev: corpus/news/dev
      initialize.components.news_triggers.start_from: training/final/model:news_triggers
      training: {max_steps: 1400, eval_frequency: 1400, batcher: {size: 5000, run_on: 0.02}}
      training.optimizer.learn_rate.initial_rate: 0.003
  # For both, the types of `dev` are not in `train`. The encoder has learned the ready types, so they
  # flatter these components, and are kept to a quarter.
  defined_triggers:
    - components.defined_triggers: {factory: eventx_defined_triggers, model: {"@architectures": eventx.TriggerJudge.v1}}
    - on_frozen
    - open_types
    - paths.train: [&open corpus/news/open/train.jsonl, *open, &nouns corpus/compounds.jsonl, *nouns, *nouns, corpus/ready_sample.jsonl]
      initialize.components.*.start_from: training/final/model:news_triggers
      training.optimizer: {"@optimizers": Adam.v1, L2: 0.01}
      training.optimizer.learn_rate: {"@schedules": eventx.WarmupLinear.v1, initial_rate: 0.002, warmup_steps: 40, total_steps: "${training.max_steps}"}
  defined_arguments:
    - components.defined_arguments: {factory: eventx_defined_arguments, model: {"@architectures": eventx.DescribedTable.v1, dropout: 0.15}}
    - on_frozen
    - open_types
    - paths: {train: [*open, *open, *open, *open, corpus/news/train/news.jsonl], syntax: training/syntax/model}
      corpora.dev.given: triggers
      initialize.components.*.start_from: training/final/model:news_arguments
      training.optimizer.learn_rate.initial_rate: 0.002
  links:
    - temporal_linker
    - causal_tagger
    - on_frozen
    - on_events
    - components.temporal_linker: {threshold: 0.35, model: {unmarked_weight: 1.0, dropout: 0.1}}
      # CEC leaves many true links unmarked, and is small enough to be learned by heart.
      components.causal_tagger.model: {dropout: 0.3, unmarked_weight: 0.6}
      initialize.components.temporal_linker.start_from: training/distilled:temporal_linker
      initialize.components.causal_tagger.start_from: training/distilled:causal_tagger
      training: {max_steps: 2400, eval_frequency: 1200, annotating_components: [temporal_linker], batcher: {swap: 0.3}}
      training.optimizer.learn_rate.initial_rate: 0.002
  tellings:
    - coreference
    - argument_filler
    - on_frozen
    - on_events
    - components.argument_filler:
        kinds: {Subject: Participant, Object: Participant, Party: Participant}
        scene_roles: []
        across_paragraphs: false
      training: {max_steps: 2400, eval_frequency: 800}
  # The teachers of finance_events, and their student.
  finance_first: [table_tagger, compact, finance]
  finance_second:
    - table_tagger
    - compact
    - finance
    - {system.seed: 1, paths.syntax: null, training: {max_steps: 7000, optimizer: {L2: 0.05}}}
    - components.*.model: {gat_layers: 0, dropout: 0.3, encoder: {dropout: 0.3, character_dropout: 0.1}}
  finance_bert:
    - table_tagger
    - transformer
    - finance
    - components.*.model.encoder:
        learn_rate_scale: 0.09
        transformer_config: {num_hidden_layers: 8, attn_implementation: eager, attention_probs_dropout_prob: 0.0}
      initialize.components.*.start_from: training/finance_first/model:events
      paths: {train: corpus/fewfc/train, syntax: null}
      training: {max_steps: 2100, eval_frequency: 350, batcher: {swap: 0.3}}
      training.optimizer.learn_rate.warmup_steps: 120
  finance_events:
    - table_tagger
    - compact
    - finance
    - components.*: {threshold: 0.35, argument_threshold: 0.4, model: {dropout: 0.15, encoder: {dropout: 0.15}}}
      initialize.components.*.start_from: training/finance_second/model:events
      paths.train: [corpus/fewfc/train, corpus/quiet_events.jsonl, corpus/taught.jsonl]
      training: {max_steps: 5500, batcher: {size: 2500, swap: 0.0}}
      training.optimizer.learn_rate.initial_rate: 0.002
  record_decoder:
    - record_decoder
    - on_frozen
    - records
  # A second round, with larger batches and more of the real notices.
  record_decoder_again:
    - record_decoder
    - on_frozen
    - records
    - paths.train: [corpus/chfinann/train, corpus/chfinann/train, corpus/notices.jsonl]
      initialize.components.*.start_from: training/record_decoder/model:record_decoder
      training: {max_steps: 3600, batcher: {size: 8000}}
      training.optimizer.learn_rate.initial_rate: 0.002
  shared_syntax:
    - components.tagger: {factory: eventx_tagger, model: {"@architectures": eventx.Tagger.v1}}
      components.parser: {factory: eventx_parser, model: {"@architectures": eventx.Parser.v1}}
    - on_frozen
    - trees
    - training: {max_steps: 1200, eval_frequency: 600}
      training.batcher: {"@batchers": spacy.batch_by_words.v1, size: 2500, tolerance: 0.2, discard_oversize: false}
      training.optimizer.learn_rate.initial_rate: 0.008
  # The tags and heads that the other components train with, since those come before the encoder.
  syntax:
    - trees
    - components: {tagger: {factory: eventx_character_tagger}, parser: {factory: eventx_character_parser}}
      training: {max_steps: 4000, eval_frequency: 1000}
      training.batcher: {"@batchers": spacy.batch_by_words.v1, size: 1200, tolerance: 0.2, discard_oversize: false}
      training.optimizer.learn_rate.initial_rate: 0.004
