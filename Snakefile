"""Compare reconstruction methods on mock data. docs/studies.md describes the config."""


include: "workflow/rules/common.smk"
include: "workflow/rules/pdf.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/reconstruct.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/own_data.smk"
include: "workflow/rules/figures.smk"


for rules_file in EXTRA_RULES:

    include: rules_file


rule all:
    default_target: True
    input:
        TARGETS,
