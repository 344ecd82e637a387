title: "How the weights of zh_eventx are made"
description: >-
  `spacy project assets` and `spacy project run all` go from the public corpora to zh_eventx/model,
  and its figures. `news` starts from the folder `corpora`, and keeps finance_events as it is.
  It needs `pip install "../..[recipe]"`. See ../../docs/rebuilding.md.

vars:
  corpora: "corpora"
  processes: 2
  bert: "google-bert/bert-base-chinese"
  # Overrides for every training run, such as "--training.max_steps 2" to try the whole recipe.
  # Set these two here: `--vars` on the command line would strip their dashes.
  overrides: ""
  # Options for the distillation, such as "--student-minutes 60" on a slower GPU.
  distil: ""
  # How many notices with tables are written.
  notices: 3000

directories: ["assets", "corpus", "training"]

# These downloads have not been run.
assets:
  - {dest: assets/crud.zip, url: "https://codeload.github.com/IAAR-Shanghai/CRUD_RAG/zip/1aace38"}
  - {dest: assets/casee.zip, url: "https://codeload.github.com/JiaweiSheng/CasEE/zip/af69432"}
  - {dest: assets/cec.zip, url: "https://codeload.github.com/shijiebei2009/CEC-Corpus/zip/3779039"}
  - {dest: assets/ceec.zip, url: "https://codeload.github.com/shijiebei2009/CEEC-Corpus/zip/617f95e"}
  - {dest: assets/de_ppn.zip, url: "https://codeload.github.com/HangYang-NLP/DE-PPN/zip/d392fbf"}
  - {dest: assets/docee.zip, url: "https://codeload.github.com/qinyan-li/DocEE/zip/673b9dd"}
  - {dest: assets/feed.zip, url: "https://codeload.github.com/seukgcode/FEED/zip/350704a"}
  - {dest: assets/chinese_tdt.zip, url: "https://codeload.github.com/yuchenz/structured_temporal_relations_corpus/zip/a546b10"}

workflows:
  all: [pick, convert, words, trees, syntax, background, finance-teachers, finance, begin, distil, shared-syntax, final, triggers, defined, link-corpus, links, tellings, records, records-again, assemble, tune, figures]
  news: [convert, words, keep, trees, syntax, begin, distil, shared-syntax, final, triggers, defined, link-corpus, links, tellings, records, records-again, assemble, tune, figures]

commands:
  - name: pick
    help: "Pick our splits from the sources' archives, by id"
    script: ['python scripts/pick_splits.py assets "${vars.corpora}"']
    deps: [assets, splits]
    outputs: ["${vars.corpora}"]

  - name: convert
    help: "Convert the public corpora, join our labels to their text, and map FewFC and CEC to our types"
    script:
      - 'python scripts/convert_corpora.py "${vars.corpora}" corpus'
      - 'python scripts/join_labels.py "${vars.corpora}" corpus/news'
      - "python scripts/map_labels.py corpus"
    deps: ["${vars.corpora}", labels, scripts/map_labels.py]
    outputs: [corpus/news, corpus/cec, corpus/fewfc, corpus/chfinann, corpus/mapped]

  - name: words
    help: "Train the word vectors"
    script: ["python scripts/make_words.py training/words.npz corpus/news/articles.jsonl corpus/news/train/news.jsonl"]
    deps: [corpus/news/articles.jsonl]
    outputs: [training/words.npz]

  - name: keep
    help: "Take finance_events from the shipped pipeline"
    script: ["python scripts/keep_finance.py zh_eventx/model training/finance_events/model"]
    deps: [zh_eventx/model]
    outputs: [training/finance_events/model]

  - name: trees
    help: "Have zh_core_web_sm, which must be installed, tag and parse some sentences"
    script:
      - 'python scripts/tdt_texts.py "${vars.corpora}/chinese_tdt" corpus/tdt.jsonl'
      - "python scripts/make_syntax_corpus.py corpus/syntax corpus/fewfc/train/fewfc.jsonl corpus/cec/train/cec.jsonl corpus/cec/train/ceec.jsonl corpus/tdt.jsonl corpus/chfinann/train/chfinann.jsonl corpus/news/train/news.jsonl"
    deps: [corpus/fewfc, corpus/cec, corpus/chfinann, corpus/news/train]
    outputs: [corpus/tdt.jsonl, corpus/syntax]

  - name: syntax
    help: "Train a small tagger and parser, for the other components to train with"
    script: ["python -m eventx_spacy train-component configs/syntax.cfg --output training/syntax ${vars.overrides}"]
    deps: [configs/syntax.cfg, corpus/syntax]
    outputs: [training/syntax/model]

  - name: background
    help: "Write the text that has no financial event"
    script: ["python scripts/make_background.py corpus"]
    deps: [corpus/tdt.jsonl, corpus/fewfc, corpus/cec, corpus/chfinann]
    outputs: [corpus/quiet_events.jsonl]

  - name: finance-teachers
    help: "Train three table taggers on FewFC, two compact ones and BERT, and have them label remixes"
    script:
      - "python -m eventx_spacy train-component configs/finance_first.cfg --output training/finance_first ${vars.overrides}"
      - "python -m eventx_spacy train-component configs/finance_second.cfg --output training/finance_second ${vars.overrides}"
      - "python -m eventx_spacy train-component configs/finance_bert.cfg --output training/finance_bert --components.events.model.encoder.name ${vars.bert} ${vars.overrides}"
      - "python scripts/remix_texts.py corpus/remixed.jsonl corpus/fewfc/train/fewfc.jsonl training/syntax/model corpus/chfinann/train/chfinann.jsonl corpus/tdt.jsonl corpus/cec/train/cec.jsonl corpus/cec/train/ceec.jsonl"
      - "python scripts/teach.py corpus/taught.jsonl corpus/remixed.jsonl training/finance_bert/model=0.5 training/finance_second/model=0.3 training/finance_first/model=0.2"
    deps: [configs/finance_first.cfg, configs/finance_second.cfg, configs/finance_bert.cfg, corpus/fewfc, corpus/quiet_events.jsonl, training/syntax/model]
    outputs: [corpus/taught.jsonl, training/finance_first/model, training/finance_second/model, training/finance_bert/model]

  - name: finance
    help: "Train finance_events on FewFC and on its teachers' labels"
    script: ["python -m eventx_spacy train-component configs/finance_events.cfg --output training/finance_events ${vars.overrides}"]
    deps: [configs/finance_events.cfg, corpus/taught.jsonl, training/finance_second/model]
    outputs: [training/finance_events/model]

  - name: begin
    help: "Make the student: the shared encoder, and the four networks that are distilled with it"
    script: ["python -m eventx_spacy train-component configs/begin.cfg --output training/begin ${vars.overrides}"]
    deps: [configs/begin.cfg, corpus/news, corpus/mapped, training/words.npz, training/syntax/model]
    outputs: [training/begin/model]

  - name: distil
    help: "Fine-tune BERT on the labels, and have the student imitate it on unlabelled text. Needs a GPU"
    script:
      - "python scripts/make_passages.py corpus"
      - "python scripts/distil training/begin/model training/syntax/model corpus training/distilled --bert ${vars.bert} ${vars.distil}"
    deps: [scripts/distil, corpus/news, corpus/mapped, training/begin/model]
    outputs: [training/distilled]

  - name: shared-syntax
    help: "Train the shipped tagger and parser"
    script: ["python -m eventx_spacy train-component configs/shared_syntax.cfg --output training/shared_syntax ${vars.overrides}"]
    deps: [configs/shared_syntax.cfg, corpus/syntax, training/distilled]
    outputs: [training/shared_syntax/model]

  - name: final
    help: "Finish news_triggers, with its CRF, and news_arguments on the labels"
    script:
      - "python -m eventx_spacy train-component configs/final.cfg --output training/final --processes ${vars.processes} ${vars.overrides}"
    deps: [configs/final.cfg, corpus/news, corpus/mapped, training/distilled, training/shared_syntax/model]
    outputs: [training/final/model]

  - name: triggers
    help: "Teach news_triggers that an announcement's headings and stock formulas are no events"
    script:
      - "python scripts/make_formulas.py corpus"
      - "python -m eventx_spacy train-component configs/triggers.cfg --output training/triggers ${vars.overrides}"
    deps: [configs/triggers.cfg, scripts/make_formulas.py, corpus/news, corpus/mapped, corpus/chfinann, training/final/model]
    outputs: [training/triggers/model]

  - name: defined
    help: "Train the two components behind define, with the types' cues hidden"
    script:
      - "python scripts/make_compounds.py corpus"
      - "python -m eventx_spacy train-component configs/defined_triggers.cfg --output training/defined_triggers ${vars.overrides}"
      - "python -m eventx_spacy train-component configs/defined_arguments.cfg --output training/defined_arguments ${vars.overrides}"
    deps: [configs/defined_triggers.cfg, configs/defined_arguments.cfg, scripts/make_compounds.py, corpus/news, labels/open_types.jsonl, training/final/model, training/syntax/model]
    outputs: [training/defined_triggers/model, training/defined_arguments/model]

  - name: link-corpus
    help: "Put the gold links and fills on events as they are found"
    script: ["python scripts/make_link_corpus.py corpus training/distilled"]
    deps: [corpus/news, corpus/cec, training/distilled, scripts/make_link_corpus.py]
    outputs: [corpus/links]

  - name: links
    help: "Finish the temporal linker and the causal tagger"
    script: ["python -m eventx_spacy train-component configs/links.cfg --output training/links --processes ${vars.processes} ${vars.overrides}"]
    deps: [configs/links.cfg, corpus/links, training/distilled]
    outputs: [training/links/model]

  - name: tellings
    help: "Train coreference and the filler"
    script: ["python -m eventx_spacy train-component configs/tellings.cfg --output training/tellings --processes ${vars.processes} ${vars.overrides}"]
    deps: [configs/tellings.cfg, corpus/links, training/distilled]
    outputs: [training/tellings/model]

  - name: records
    help: "Set ChFinAnn's kind of record out in tables and short notices, and train record_decoder"
    script:
      - "python scripts/make_notices.py corpus --size ${vars.notices}"
      - "python -m eventx_spacy train-component configs/record_decoder.cfg --output training/record_decoder --processes ${vars.processes} ${vars.overrides}"
    deps: [configs/record_decoder.cfg, labels/notices.yml, scripts/make_notices.py, corpus/chfinann, corpus/news, training/distilled]
    outputs: [corpus/notices.jsonl, training/record_decoder/model]

  - name: records-again
    help: "Train record_decoder further, mostly on the real notices"
    script: ["python -m eventx_spacy train-component configs/record_decoder_again.cfg --output training/record_decoder_again --processes ${vars.processes} ${vars.overrides}"]
    deps: [configs/record_decoder_again.cfg, corpus/notices.jsonl, training/record_decoder/model]
    outputs: [training/record_decoder_again/model]

  - name: assemble
    help: "Join the components as one pipeline"
    script: ["python scripts/assemble.py training corpus training/assembled"]
    deps: [labels, scripts/assemble.py, corpus/news, corpus/fewfc, corpus/chfinann, training/shared_syntax/model, training/defined_triggers/model, training/defined_arguments/model, training/finance_events/model, training/final/model, training/triggers/model, training/links/model, training/tellings/model, training/record_decoder_again/model]
    outputs: [training/assembled]

  - name: tune
    help: "Calibrate the scores and choose the thresholds on dev, and write the shipped pipeline"
    script: ["python scripts/tune.py training/assembled corpus zh_eventx/model"]
    deps: [training/assembled, corpus/news/dev, corpus/news/open, corpus/cec/dev, corpus/chfinann/dev, scripts/tune.py]
    outputs: [zh_eventx/model]

  - name: figures
    help: "Score the test splits, for the model card"
    script:
      - "python -m eventx_spacy evaluate corpus/news/test --model zh_eventx/model --no-by-label --output training/figures/news.json"
      - "python -m eventx_spacy evaluate corpus/fewfc/test --model zh_eventx/model --enable finance_events --gold-types-only --no-by-label --output training/figures/fewfc.json"
      - "python -m eventx_spacy evaluate corpus/chfinann/test --model zh_eventx/model --no-by-label --output training/figures/chfinann.json"
      - "python scripts/score_types.py zh_eventx/model training/figures/types.md corpus/news/dev/news.jsonl corpus/news/test/news.jsonl"
    deps: [zh_eventx/model, corpus/news/test, corpus/fewfc/test, corpus/chfinann/test]
    outputs: [training/figures]
