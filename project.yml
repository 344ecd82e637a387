title: "eventx: train an event extractor"
description: >-
  `spacy project run all` takes a labelled corpus to an installable pipeline. Set `corpus` and
  `format` below, or pass `. --vars.corpus PATH --vars.format NAME`. `spacy project run zh_eventx`
  rebuilds the ready pipeline from the public corpora in `corpora`. See docs/training.md.

vars:
  # Your data: a file or a folder, in any format of `eventx convert --from`.
  corpus: "assets/sample.jsonl"
  format: "eventx"
  split: "80/10/10"
  # What doccano's offsets count: utf-16, code-points or graphemes.
  offsets: "utf-16"
  # A folder of configs/: compact, or transformer.
  encoder: "compact"
  gpu_id: -1
  # The pipeline to start from and extend: auto (zh_eventx for Chinese), none, a name or a folder.
  base: "auto"
  # Whether the trained pipeline also finds the types of the base: keep, or drop.
  base_types: "keep"
  epochs: 20
  # If not 0, this many steps for each component, in place of `epochs`.
  steps: 0
  # The wheel is called <language>_<name>, such as zh_my_events.
  name: "my_events"
  version: "0.1.0"
  # For rebuilding zh_eventx: the folder that holds the public corpora.
  corpora: "corpora"
  ready: "training/zh_eventx"
  data: "corpus/zh_eventx"

directories: ["corpus", "metrics", "packages", "training"]

workflows:
  all: [convert, check, train, evaluate, package]
  zh_eventx:
    - zh-convert
    - zh-syntax
    - zh-finance-teachers
    - zh-finance
    - zh-triggers
    - zh-arguments
    - zh-filler
    - zh-temporal
    - zh-causal
    - zh-records
    - zh-assemble

commands:
  - name: convert
    help: "Convert the corpus, and split it by document"
    script:
      - 'python -m eventx_spacy convert --from ${vars.format} "${vars.corpus}" --offsets ${vars.offsets} --split ${vars.split} --output corpus/own'
    deps: ["${vars.corpus}"]
    outputs: ["corpus/own"]

  - name: check
    help: "Count the labels, and find what would spoil training"
    script: ["python -m eventx_spacy check corpus/own"]
    deps: ["corpus/own"]

  - name: train
    help: "Train the components that the corpus has labels for"
    script:
      - 'python -m eventx_spacy train corpus/own --output training/own --configs configs/${vars.encoder} --base "${vars.base}" --base-types ${vars.base_types} --epochs ${vars.epochs} --steps ${vars.steps} --gpu-id ${vars.gpu_id}'
    deps: ["corpus/own", "configs/${vars.encoder}"]
    outputs: ["training/own/model"]

  - name: evaluate
    help: "Score the test split, by type and role"
    script:
      - "python -m eventx_spacy evaluate corpus/own/test.jsonl --model training/own/model --gold-types-only --output metrics/test.json --gpu-id ${vars.gpu_id}"
    deps: ["corpus/own", "training/own/model"]
    outputs: ["metrics/test.json"]

  - name: package
    help: "Build a wheel of the trained pipeline"
    script:
      - "python -m eventx_spacy package training/own/model --name ${vars.name} --version ${vars.version} --output packages"
    deps: ["training/own/model"]
    outputs: ["packages"]

  - name: zh-convert
    help: "Convert the public corpora, and write the text that has no events or no records"
    script:
      - 'python -m eventx_spacy convert --from fewfc "${vars.corpora}/fewfc/train.json" --output ${vars.data}/finance/train.jsonl'
      - 'python -m eventx_spacy convert --from fewfc "${vars.corpora}/fewfc/dev.json" --output ${vars.data}/dev/fewfc.jsonl'
      - 'python -m eventx_spacy convert --from cec "${vars.corpora}/cec/train" --output ${vars.data}/news/cec.jsonl'
      - 'python -m eventx_spacy convert --from cec "${vars.corpora}/ceec" --output ${vars.data}/news/ceec.jsonl'
      - 'python -m eventx_spacy convert --from cec "${vars.corpora}/cec/dev" --output ${vars.data}/dev/cec.jsonl'
      - 'python -m eventx_spacy convert --from chfinann "${vars.corpora}/chfinann/train.json" --output ${vars.data}/records/train.jsonl'
      - 'python -m eventx_spacy convert --from chfinann "${vars.corpora}/chfinann/dev.json" --output ${vars.data}/dev/chfinann.jsonl'
      - 'python scripts/tdt_texts.py "${vars.corpora}/chinese_tdt" ${vars.data}/tdt.jsonl'
      - "python scripts/make_background.py ${vars.data}"

  - name: zh-syntax
    help: "Train the character tagger and parser on what zh_core_web_sm, which must be installed, says"
    script:
      - "python scripts/make_syntax_corpus.py ${vars.data}/syntax ${vars.data}/finance/train.jsonl ${vars.data}/news/cec.jsonl ${vars.data}/news/ceec.jsonl ${vars.data}/tdt.jsonl ${vars.data}/records/train.jsonl"
      - "python -m spacy train configs/syntax.cfg --output ${vars.ready}/syntax --paths.train ${vars.data}/syntax/train.spacy --paths.dev ${vars.data}/syntax/dev.spacy"
    deps: ["configs/syntax.cfg", "${vars.data}/finance", "${vars.data}/news"]
    outputs: ["${vars.ready}/syntax/model-last"]

  - name: zh-finance-teachers
    help: "Train three table taggers on FewFC: two compact ones, and BERT"
    script:
      - "python -m eventx_spacy train-component configs/compact/table_tagger.cfg --output ${vars.ready}/first --paths.train ${vars.data}/finance --paths.dev ${vars.data}/dev/fewfc.jsonl --paths.syntax ${vars.ready}/syntax/model-last --gpu-id ${vars.gpu_id}"
      - "python -m eventx_spacy train-component configs/compact/table_tagger.cfg --output ${vars.ready}/second --paths.train ${vars.data}/finance --paths.dev ${vars.data}/dev/fewfc.jsonl --gpu-id ${vars.gpu_id} --system.seed 1 --components.events.model.gat_layers 0 --components.events.model.dropout 0.3 --components.events.model.encoder.dropout 0.3 --components.events.model.encoder.character_dropout 0.1 --training.max_steps 7000 --training.optimizer.L2 0.05"
      - >-
        python -m eventx_spacy train-component configs/transformer/table_tagger.cfg --output ${vars.ready}/bert --paths.train ${vars.data}/finance/train.jsonl --paths.dev ${vars.data}/dev/fewfc.jsonl --gpu-id ${vars.gpu_id}
        --components.events.model.encoder.transformer_config '{"num_hidden_layers": 8, "attn_implementation": "eager", "attention_probs_dropout_prob": 0.0}'
        --components.events.model.encoder.learn_rate_scale 0.09 --initialize.components.events.start_from ${vars.ready}/first/model:events
        --training.max_steps 2100 --training.eval_frequency 350 --training.optimizer.learn_rate.warmup_steps 120 --training.batcher.swap 0.3

  - name: zh-finance
    help: "Teach finance_events, which starts as the second teacher with a new GAT"
    script:
      - "python -m eventx_spacy train-component configs/compact/table_tagger.cfg --output ${vars.ready}/student --paths.train ${vars.data}/finance --paths.dev ${vars.data}/dev/fewfc.jsonl --paths.syntax ${vars.ready}/syntax/model-last --initialize.components.events.start_from ${vars.ready}/second/model:events --training.max_steps 1"
      - "python scripts/teaching/make_texts.py ${vars.data}/unlabelled.jsonl ${vars.data}/finance/train.jsonl ${vars.ready}/syntax/model-last ${vars.data}/records/train.jsonl ${vars.data}/tdt.jsonl ${vars.data}/news/cec.jsonl ${vars.data}/news/ceec.jsonl"
      - "python scripts/teaching/make_lessons.py ${vars.data}/lessons.msgpack ${vars.data}/unlabelled.jsonl ${vars.data}/finance/train.jsonl --student ${vars.ready}/student/model --syntax ${vars.ready}/syntax/model-last --teacher ${vars.ready}/bert/model=0.5 --teacher ${vars.ready}/second/model=0.3 --teacher ${vars.ready}/first/model=0.2"
      - "python scripts/teaching/teach.py ${vars.ready}/finance_events ${vars.data}/lessons.msgpack --student ${vars.ready}/student/model --syntax ${vars.ready}/syntax/model-last --quiet ${vars.data}/finance/quiet.jsonl --dev ${vars.data}/dev/fewfc.jsonl"
    deps: ["${vars.ready}/first/model", "${vars.ready}/second/model", "${vars.ready}/bert/model"]
    outputs: ["${vars.ready}/finance_events/model"]

  - name: zh-triggers
    help: "Train news_triggers on CEC and CEEC"
    script:
      - "python -m eventx_spacy train-component configs/${vars.encoder}/trigger_tagger.cfg --output ${vars.ready}/news_triggers --paths.train ${vars.data}/news --paths.dev ${vars.data}/dev/cec.jsonl --gpu-id ${vars.gpu_id}"

  - name: zh-arguments
    help: "Train news_arguments on CEC and CEEC"
    script:
      - "python -m eventx_spacy train-component configs/${vars.encoder}/argument_tagger.cfg --output ${vars.ready}/news_arguments --paths.train ${vars.data}/news --paths.dev ${vars.data}/dev/cec.jsonl --paths.syntax ${vars.ready}/syntax/model-last --gpu-id ${vars.gpu_id}"

  - name: zh-filler
    help: "Train argument_filler on CEC and CEEC"
    script:
      - "python -m eventx_spacy train-component configs/${vars.encoder}/argument_filler.cfg --output ${vars.ready}/argument_filler --paths.train ${vars.data}/news --paths.dev ${vars.data}/dev/cec.jsonl --gpu-id ${vars.gpu_id}"

  - name: zh-temporal
    help: "Train temporal_linker on CEC and CEEC"
    script:
      - "python -m eventx_spacy train-component configs/${vars.encoder}/temporal_linker.cfg --output ${vars.ready}/temporal_linker --paths.train ${vars.data}/news --paths.dev ${vars.data}/dev/cec.jsonl --gpu-id ${vars.gpu_id}"

  - name: zh-causal
    help: "Train causal_tagger on CEC and CEEC, with links from linkers that have not seen the text"
    script:
      - "python scripts/predict_links.py configs/${vars.encoder}/temporal_linker.cfg ${vars.ready}/temporal_linker ${vars.data}/news ${vars.data}/dev/cec.jsonl ${vars.data}/linked"
      - "python -m eventx_spacy train-component configs/${vars.encoder}/causal_tagger.cfg --output ${vars.ready}/causal_tagger --paths.train ${vars.data}/linked/train.jsonl --paths.dev ${vars.data}/linked/dev.jsonl --paths.syntax ${vars.ready}/syntax/model-last --gpu-id ${vars.gpu_id}"

  - name: zh-records
    help: "Train record_decoder on ChFinAnn, then briefly with repeated records too"
    script:
      - "python -m eventx_spacy train-component configs/${vars.encoder}/record_decoder.cfg --output ${vars.ready}/first_record_decoder --paths.train ${vars.data}/records --paths.dev ${vars.data}/dev/chfinann.jsonl --gpu-id ${vars.gpu_id} --training.batcher.repeat 0"
      - "python -m eventx_spacy train-component configs/${vars.encoder}/record_decoder.cfg --output ${vars.ready}/record_decoder --paths.train ${vars.data}/records --paths.dev ${vars.data}/dev/chfinann.jsonl --gpu-id ${vars.gpu_id} --initialize.components.record_decoder.start_from ${vars.ready}/first_record_decoder/model:record_decoder --training.max_steps 1200 --training.eval_frequency 300 --training.optimizer.learn_rate.initial_rate 0.001"

  - name: zh-assemble
    help: "Join the components as pipelines/zh_eventx"
    script:
      - "python scripts/assemble_zh_eventx.py ${vars.ready} pipelines/zh_eventx/zh_eventx/model"

  - name: warm-encoder
    help: "Rebuild the compact encoder's warm start from BERT (after zh-convert; in no workflow)"
    script:
      - "python scripts/make_encoder.py eventx_spacy/data ${vars.data}/finance/train.jsonl ${vars.data}/news/cec.jsonl ${vars.data}/news/ceec.jsonl ${vars.data}/tdt.jsonl ${vars.data}/records/train.jsonl"
