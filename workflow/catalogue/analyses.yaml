# An analysis applies to any experiment that meets its `needs` (see boltzscape.pipeline.feasibility),
# and writes results/<analysis>/<experiment>.parquet.
analyses:
  frequencies:
    run: boltzscape.studies.grid.analyses.frequencies:frequencies
    reads: [data]
    needs: [joint_states]
  teacher_curvature:
    run: boltzscape.studies.grid.analyses.curvature:teacher_curvature
    reads: [data]
    needs: [hessian]
  curvature:
    run: boltzscape.studies.grid.analyses.curvature:curvature
    reads: [data, fits]
    needs: [hessian]
  sphere_curvature:
    run: boltzscape.studies.grid.analyses.curvature:sphere_curvature
    reads: [data, fits]
    needs: [settings, hessian]
  sphere_likelihood:
    run: boltzscape.studies.grid.analyses.surface:sphere_likelihood
    reads: [data, fits]
    needs: [settings]
  slices:
    run: boltzscape.studies.grid.analyses.surface:slices
    reads: [data, fits]
    needs: [settings]
  solutions:
    run: boltzscape.studies.grid.analyses.surface:solutions
    reads: [data, fits]
    needs: [settings, one_student, teacher_size, two_by_one]
  paths:
    run: boltzscape.studies.grid.analyses.learning:paths
    reads: [data, fits]
    needs: [teacher_size]
  jitter:
    run: boltzscape.studies.grid.analyses.learning:jitter
    reads: [data, fits]
  continued:
    run: boltzscape.studies.grid.analyses.learning:continued
    reads: [data, fits]
    needs: [settings, hessian, teacher_size]
  criteria:
    run: boltzscape.studies.grid.analyses.selection:criteria
    reads: [data, fits]
    needs: [finite_data]
  peaks:
    run: boltzscape.studies.grid.analyses.selection:peaks
    reads: [data, fits]
    needs: [hessian, one_student]
