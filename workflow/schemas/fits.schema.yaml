$schema: https://json-schema.org/draft/2020-12/schema
description: The settings of the exact fits to real data.
properties:
  studies:
    properties:
      nltcs_fit: &fit
        type: object
        additionalProperties: false
        required: [architecture, n_hidden, penalty, max_rows]
        properties: &settings
          architecture: {$ref: "#/$defs/architecture"}
          n_hidden: {type: integer, minimum: 0, maximum: 30}
          penalty: {oneOf: [{const: auto}, {type: number, minimum: 0}]}
          max_rows: {type: [integer, "null"], minimum: 10}
      mushrooms_fit: *fit
      mnist_fit: *fit
      supreme_court_fit: *fit
      retina_fit:
        <<: *fit
        required: [architecture, n_hidden, penalty, max_rows, train_repeats]
        properties:
          <<: *settings
          train_repeats: {type: integer, minimum: 2, maximum: 296}

$defs:
  architecture: {enum: [rbm, srbm, full, ising]}
