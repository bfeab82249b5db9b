# Additive and multiplicative effects, at amen's defaults but for length, plots and goodness of fit.
# amen keeps only means, so each scan's predictor is read as it goes into the draw of the latent ties.
record <- function(predictor) {
  scans <<- scans + 1
  if (scans == task$warmup + 1) begin("sampling")
  if (scans > task$warmup) predictors[scans - task$warmup, ] <<- predictor[task$pairs]
}
trace("rZ_bin_fc", quote(record(EZ)), where = asNamespace("amen"), print = FALSE)

run_chain <- function(chain) {
  scans <<- 0
  predictors <<- matrix(NA_real_, task$draws, nrow(task$pairs))
  begin("warmup")
  ame(
    task$ties, family = "bin", R = task$dimensions, seed = sample.int(1e6, 1),
    burn = task$warmup, nscan = task$draws, plot = FALSE, print = FALSE, gof = FALSE
  )
  begin()
  pnorm(predictors)
}
