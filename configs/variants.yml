# How each config differs from template.cfg. `make configs` writes them.
# A file is a list of steps, each a set of changes or the name of one. `*` is every component.
changes:
  table_tagger:
    components.events: {factory: eventx_table_tagger, model: {"@architectures": eventx.TableTagger.v1}}
    training: {max_steps: 8000, eval_frequency: 1000, batcher: {size: 2000, swap: 0.6, run_on: 0.05}}
  argument_tagger:
    components.arguments:
      factory: eventx_table_tagger
      given_triggers: true
      model: {"@architectures": eventx.TableTagger.v1, dropout: 0.3}
    corpora.dev.given: triggers
    training: {max_steps: 1800, eval_frequency: 200, batcher: {size: 1000}}
    training.score_weights: {trigger_f: null, argument_f: 1.0}
    training.optimizer.learn_rate.initial_rate: 0.002
  trigger_tagger:
    components.triggers: {factory: eventx_trigger_tagger, model: {"@architectures": eventx.TriggerTagger.v2}}
    training: {max_steps: 900, eval_frequency: 150}
    training.optimizer.learn_rate.initial_rate: 0.004
  argument_filler:
    components.argument_filler: {factory: eventx_argument_filler, model: {"@architectures": eventx.ArgumentFiller.v1}}
    corpora.dev.given: arguments
    training.optimizer.learn_rate.initial_rate: 0.004
  temporal_linker:
    components.temporal_linker: {factory: eventx_temporal_linker, model: {"@architectures": eventx.TemporalLinker.v1}}
    corpora.dev.given: arguments
    training.max_steps: 600
    training.optimizer.learn_rate.initial_rate: 0.0015
  causal_tagger:
    components.causal_tagger: {factory: eventx_causal_tagger, model: {"@architectures": eventx.CausalTagger.v1}}
    corpora.dev.given: predicted_links
  coreference:
    components.coreference: {factory: eventx_coreference, model: {"@architectures": eventx.Coreference.v1}}
    corpora.dev.given: arguments
  record_decoder:
    components.record_decoder: {factory: eventx_record_decoder, model: {"@architectures": eventx.RecordDecoder.v2}}
    training: {max_steps: 5000, eval_frequency: 500, batcher: {size: 3000, restyle: 0.3, repeat: 0.4}}
    training.optimizer.learn_rate.initial_rate: 0.0015

  compact:
    components.*.model.encoder: {"@architectures": eventx.CompactEncoder.v1}
    initialize.components.*.start_from: null
  # For a small corpus, which an encoder would soon know by heart.
  careful:
    components.*.model.encoder: {dropout: 0.3, learn_rate_scale: 0.25}
  shared:
    components.*.model.encoder: {"@architectures": eventx.SharedEncoder.v1, source: zh_eventx}
    initialize.components.*.start_from: null
  transformer:
    components.*.model.encoder:
      "@architectures": eventx.TransformerEncoder.v1
      name: google-bert/bert-base-chinese
      tokenizer_config: {do_lower_case: true}
    initialize.components.*.start_from: null
    system.gpu_allocator: pytorch
    training: {max_steps: 400, eval_frequency: 50, batcher: {size: 1000}}
    training.optimizer.learn_rate: {initial_rate: 0.001, warmup_steps: 40}
  long:
    training: {max_steps: 4000, eval_frequency: 500}
    training.optimizer.learn_rate.warmup_steps: 400
  # The character table and the warm start are Chinese: here the hashes of words do the work.
  english:
    nlp: {lang: en, tokenizer: {"@tokenizers": spacy.Tokenizer.v1}}
    components.*.model.encoder: {character_table: false, warm_start: false, width: 64, depth: 0, hash_width: 64}
    components.*.model.encoder.character_dropout: 0.0
    training: {eval_frequency: "${training.max_steps}", batcher: {size: 700, swap: 0.0}}
    training.optimizer.learn_rate.warmup_steps: 20

files:
  compact/table_tagger: [table_tagger, compact]
  compact/argument_tagger: [argument_tagger, compact, {components.*.model.encoder.dropout: 0.3}]
  compact/trigger_tagger: [trigger_tagger, compact, careful, {components.*.model.encoder.character_dropout: 0.1}]
  compact/argument_filler: [argument_filler, compact, careful]
  compact/temporal_linker: [temporal_linker, compact, {components.*.model.encoder: {depth: 1, dropout: 0.3}}]
  compact/causal_tagger: [causal_tagger, compact, careful]
  compact/coreference: [coreference, compact, careful]
  compact/record_decoder: [record_decoder, compact]
  shared/table_tagger: [table_tagger, shared, {components.*.model.own_width: 128}]
  shared/argument_tagger: [argument_tagger, shared, {components.*.model.own_width: 128}]
  shared/trigger_tagger: [trigger_tagger, shared, {components.*.model: {depth: 1, word_width: 64}}]
  shared/argument_filler: [argument_filler, shared]
  shared/temporal_linker: [temporal_linker, shared]
  shared/causal_tagger: [causal_tagger, shared]
  shared/coreference: [coreference, shared]
  shared/record_decoder: [record_decoder, shared, {components.*.model.depth: 1}]
  transformer/table_tagger: [table_tagger, transformer, long]
  transformer/argument_tagger: [argument_tagger, transformer, {training.max_steps: 800}]
  transformer/trigger_tagger: [trigger_tagger, transformer]
  transformer/argument_filler: [argument_filler, transformer]
  transformer/temporal_linker: [temporal_linker, transformer]
  transformer/causal_tagger: [causal_tagger, transformer]
  transformer/coreference: [coreference, transformer]
  transformer/record_decoder: [record_decoder, transformer, long]
  english/temporal_linker:
    - temporal_linker
    - compact
    - english
    - components.*: {threshold: 0.3, causes_come_before: false, model: {pair_width: 64, dropout: 0.2}}
      training.max_steps: 400
      training.optimizer.learn_rate.initial_rate: 0.006
  english/causal_tagger:
    - causal_tagger
    - compact
    - english
    - components.*: {threshold: 0.1, reach: 4, model: {pair_width: 32, dropout: 0.0, unmarked_weight: 0.3}}
      training.max_steps: 250
      training.optimizer.learn_rate.initial_rate: 0.02
