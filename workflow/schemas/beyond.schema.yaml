$schema: https://json-schema.org/draft/2020-12/schema
description: The settings of the studies of the open questions.
properties:
  studies:
    properties:
      peak_census:
        type: object
        additionalProperties: false
        required: [same_height]
        properties:
          same_height: {$ref: "#/$defs/positive"}

      criticality:
        type: object
        additionalProperties: false
        required:
          [networks, teachers, reduced_g, bound_parameters, bound_teachers, bound_reduced_g, bound_samples]
        properties:
          networks:  # At most 16 hidden units.
            {$ref: "#/$defs/axis", items: {type: string, pattern: "^[1-9][0-9]*x([1-9]|1[0-6])$"}}
          teachers: {$ref: "#/$defs/count"}
          reduced_g: &strengths {$ref: "#/$defs/positives", uniqueItems: true}
          bound_parameters: {$ref: "#/$defs/count", maximum: 5000}
          bound_teachers: {$ref: "#/$defs/count"}
          bound_reduced_g: {$ref: "#/$defs/positive"}
          bound_samples: {$ref: "#/$defs/count"}

      soft_modes:
        type: object
        additionalProperties: false
        required: [networks, teachers, g, angles]
        properties:
          networks:  # At most 16 visible units, and two hidden ones to rotate.
            {$ref: "#/$defs/axis", items: {type: string, pattern: "^([2-9]|1[0-6])x([2-9]|[1-9][0-9])$"}}
          teachers: {$ref: "#/$defs/count"}
          g: *strengths
          angles: {type: integer, minimum: 3}

      fisher_rank:
        type: object
        additionalProperties: false
        required: [most_visible, most_hidden, teachers, weight_size]
        properties:
          most_visible: {type: integer, minimum: 2, maximum: 16}
          most_hidden: {$ref: "#/$defs/count"}
          teachers: {$ref: "#/$defs/count"}
          weight_size: {$ref: "#/$defs/positive"}

      data_needed:
        type: object
        additionalProperties: false
        required: [networks, teachers, g, relative_error]
        properties:
          networks: &listed  # At most 16 visible units.
            {$ref: "#/$defs/axis", items: {type: string, pattern: "^([2-9]|1[0-6])x[1-9][0-9]?$"}}
          teachers: {$ref: "#/$defs/count"}
          g: *strengths
          relative_error: {$ref: "#/$defs/positive"}

      hidden_choice:
        type: object
        additionalProperties: false
        required: [networks, teachers, g, n_samples, most_hidden, folds, blocks_per_fold, tolerance, steps]
        properties:
          networks: *listed
          teachers: {$ref: "#/$defs/count"}
          g: *strengths
          n_samples: {$ref: "#/$defs/count"}
          most_hidden: {type: integer, minimum: 2}
          folds: {type: integer, minimum: 2}
          blocks_per_fold: {$ref: "#/$defs/count"}
          tolerance: {$ref: "#/$defs/positive"}
          steps: {$ref: "#/$defs/count"}

      field_effects:
        type: object
        additionalProperties: false
        required: [networks, teachers, g, field_sizes, n_samples, data_sets]
        properties:
          networks: *listed
          teachers: {$ref: "#/$defs/count"}
          g: *strengths
          field_sizes: *strengths
          data_sets: {$ref: "#/$defs/count"}
          n_samples: {$ref: "#/$defs/count"}

      weight_shapes:
        type: object
        additionalProperties: false
        required: [quantiles]
        properties:
          quantiles: {$ref: "#/$defs/count"}

      growing_samples:
        type: object
        additionalProperties: false
        required:
          [networks, teachers, n_samples, fixed, first, factor, window, rate, burn_in, budget, max_steps, marks]
        properties:
          networks: *listed
          teachers: {$ref: "#/$defs/count"}
          n_samples: {$ref: "#/$defs/count"}
          fixed: {$ref: "#/$defs/counts", uniqueItems: true}
          first: {$ref: "#/$defs/count"}
          factor: {type: integer, minimum: 2}
          window: {type: integer, minimum: 2}
          rate: {$ref: "#/$defs/positive"}
          burn_in: {$ref: "#/$defs/whole"}
          budget: {$ref: "#/$defs/count"}
          max_steps: {$ref: "#/$defs/count"}
          marks: {type: integer, minimum: 2}

      inversions:
        type: object
        additionalProperties: false
        required: [n_units, teachers, beta, field_size, n_samples]
        properties:
          n_units: {type: integer, minimum: 2, maximum: 16}
          teachers: {$ref: "#/$defs/count"}
          beta: *strengths
          field_size: {$ref: "#/$defs/positive"}
          n_samples: {$ref: "#/$defs/count"}

$defs:
  count: {type: integer, minimum: 1}
  whole: {type: integer, minimum: 0}
  positive: {type: number, exclusiveMinimum: 0}
  axis: {type: array, minItems: 1, uniqueItems: true}
  counts: {type: array, minItems: 1, items: {$ref: "#/$defs/count"}}
  positives: {type: array, minItems: 1, items: {$ref: "#/$defs/positive"}}
