$schema: https://json-schema.org/draft/2020-12/schema
description: The settings of the studies of deep networks.
properties:
  studies:
    properties:
      curves_autoencoder:
        type: object
        additionalProperties: false
        required: [
          held_out, n_train, n_test, pen, sizes, starts, pretraining, tuning, components, logistic_pca,
          belief_net,
        ]
        properties:
          held_out: &held_out {enum: [test, validation]}
          n_train: {$ref: "#/$defs/count"}
          n_test: &n_test {type: integer, minimum: 10}
          pen: {$ref: "#/$defs/positive", maximum: 5}
          sizes: &sizes {$ref: "#/$defs/counts"}
          starts: &starts {type: array, minItems: 1, uniqueItems: true, items: {enum: [pretrained, random]}}
          pretraining: &pretraining
            type: object
            additionalProperties: false
            required: [epochs, batch_size, rate, weight_decay]
            properties:
              epochs: &count {$ref: "#/$defs/count"}
              batch_size: *count
              rate: &rate {$ref: "#/$defs/positive", maximum: 1}
              weight_decay: {$ref: "#/$defs/share"}
          tuning: &tuning
            type: object
            additionalProperties: false
            required: [epochs, batch_size, rate]
            properties: {epochs: *count, batch_size: *count, rate: *rate}
          components: &components
            type: array
            minItems: 1
            uniqueItems: true
            items: {type: integer, minimum: 1, maximum: 625}
          logistic_pca: *tuning
          belief_net:
            type: object
            additionalProperties: false
            required: [sizes, epochs, batch_size, rate, steps]
            properties: {sizes: *sizes, epochs: *count, batch_size: *count, rate: *rate, steps: *count}

      mnist_autoencoder:
        type: object
        additionalProperties: false
        required: [held_out, n_train, n_test, sizes, starts, pretraining, tuning, components, logistic_pca]
        properties:
          held_out: *held_out
          n_train: &mnist_train {type: integer, minimum: 1, maximum: 60000}
          n_test: &mnist_test {type: integer, minimum: 10, maximum: 10000}
          sizes: *sizes
          starts: *starts
          pretraining: *pretraining
          tuning:
            type: object
            additionalProperties: false
            required: [epochs, batch_size, rate, shift]
            properties:
              epochs: *count
              batch_size: *count
              rate: *rate
              shift: &shift {type: number, minimum: 0, maximum: 5}
          components: *components
          logistic_pca: *tuning

      faces_autoencoder:
        type: object
        additionalProperties: false
        required: [held_out, n_train, n_test, sizes, starts, pretraining, tuning, components]
        properties:
          held_out: *held_out
          n_train: {type: integer, minimum: 10}
          n_test: *n_test
          sizes: *sizes
          starts: *starts
          pretraining: *pretraining
          tuning: *tuning
          components: *components

      mnist_classifier:
        type: object
        additionalProperties: false
        required: [held_out, n_train, n_test, sizes, starts, pretraining, tuning]
        properties:
          held_out: *held_out
          n_train: *mnist_train
          n_test: *mnist_test
          sizes: *sizes
          starts: *starts
          pretraining: *pretraining
          tuning:
            type: object
            additionalProperties: false
            required: [epochs, batch_size, rate, shift, input_dropout]
            properties:
              epochs: *count
              batch_size: *count
              rate: *rate
              shift: *shift
              input_dropout: {type: number, minimum: 0, exclusiveMaximum: 1}

$defs:
  count: {type: integer, minimum: 1}
  positive: {type: number, exclusiveMinimum: 0}
  share: {type: number, minimum: 0, maximum: 1}
  counts: {type: array, minItems: 1, items: {$ref: "#/$defs/count"}}
