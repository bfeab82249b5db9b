# NE-SBM in BUGS, with NIMBLE's default sampler for each node.
# One node a pair lets NIMBLE recompute only the pairs that a move touches.
code <- nimbleCode({
  proportions[1:K] ~ ddirch(concentration[1:K])
  for (k in 1:K) {
    beta[k] ~ dnorm(0, sd = within_scale)
    level[k] <- beta[k]
  }
  for (b in 1:B) {
    eta[b] ~ dnorm(0, sd = between_scale)
    level[K + b] <- eta[b]
  }
  for (k in 1:K) {
    for (l in 1:K) {
      block[k, l] <- level[blocks[k, l]]
    }
  }
  for (i in 1:N) {
    community[i] ~ dcat(proportions[1:K])
    sender[i] ~ dnorm(0, sd = sociality_scale)
    receiver[i] ~ dnorm(0, sd = sociality_scale)
    for (d in 1:2) {
      position[i, d] ~ dnorm(0, sd = position_scale)
    }
    radius[i] <- sqrt(position[i, 1]^2 + position[i, 2]^2)
  }
  # The two dimensions are spelled out, since vector operations on so few numbers are slow.
  for (m in 1:M) {
    tie[m] ~ dbern(ilogit(
      block[community[from[m]], community[to[m]]] +
        (community[from[m]] == community[to[m]]) *
          (position[from[m], 1] * position[to[m], 1] + position[from[m], 2] * position[to[m], 2]) / radius[to[m]] +
        (community[from[m]] != community[to[m]]) * (sender[from[m]] + receiver[to[m]])
    ))
  }
})

stopifnot(task$dimensions == 2)
pairs <- which(row(task$ties) != col(task$ties), arr.ind = TRUE)
count <- task$communities
constants <- list(
  N = nrow(task$ties), M = nrow(pairs), K = count, B = count * (count - 1),
  from = pairs[, 1], to = pairs[, 2], blocks = task$blocks,
  concentration = rep(task$priors$concentration, count),
  within_scale = task$priors$within, between_scale = task$priors$between,
  sociality_scale = task$priors$sociality, position_scale = task$priors$position
)
sites <- names(task$starts[[1]])

begin("compile")
nimbleOptions(verbose = FALSE)
# Checks and calculations in uncompiled R take minutes, and only the proportions are conjugate.
model <- nimbleModel(code, constants, list(tie = task$ties[pairs]), task$starts[[1]], check = FALSE, calculate = FALSE)
configuration <- configureMCMC(
  model, nodes = setdiff(sites, "proportions"), monitors = sites, useConjugacy = FALSE, print = FALSE
)
configuration$addDefaultSampler(nodes = "proportions", useConjugacy = TRUE, print = FALSE)
mcmc <- buildMCMC(configuration)
compiled <- compileNimble(model, mcmc)
begin()
answer$first_log_density <- compiled$model$calculate()

run_chain <- function(chain) {
  begin("warmup")
  compiled$model$setInits(task$starts[[chain]])
  compiled$model$calculate()
  compiled$mcmc$run(task$warmup, progressBar = FALSE)
  begin("sampling")
  compiled$mcmc$run(task$draws, reset = FALSE, resetMV = TRUE, progressBar = FALSE)
  begin()
  draws <- as.matrix(compiled$mcmc$mvSamples)
  sapply(sites, function(site) unname(draws[, startsWith(colnames(draws), paste0(site, "["))]), simplify = FALSE)
}
