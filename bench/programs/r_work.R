# Everyday R work. It answers requests as process.py describes.

normal <- function(rows, columns) matrix(rnorm(rows * columns), rows, columns)

# A Gibbs sampler for a linear regression with n coefficients.
gibbs <- function(n) {
  X <- normal(200, n)
  y <- rnorm(200)
  function() {
    set.seed(1)
    XtX <- crossprod(X)
    Xty <- crossprod(X, y)
    precision <- 1
    for (draw in 1:50) {
      U <- chol(precision * XtX + diag(n))
      beta <- backsolve(U, backsolve(U, precision * Xty, transpose = TRUE) + rnorm(n))
      precision <- rgamma(1, 101) / (1 + sum((y - X %*% beta)^2) / 2)
    }
    beta
  }
}

# Bootstrapped least squares through the normal equations.
bootstrap <- function(n) {
  X <- normal(200, n)
  y <- rnorm(200)
  function() {
    set.seed(1)
    replicate(20, {
      rows <- sample(200, replace = TRUE)
      resampled <- X[rows, ]
      solve(crossprod(resampled), crossprod(resampled, y[rows]))
    })
  }
}

linear_model <- function(n) {
  X <- normal(1000, n)
  y <- rnorm(1000)
  function() coef(lm(y ~ X))
}

# Rounding may flip the sign of a component, so this returns magnitudes.
components <- function(n) {
  X <- normal(1000, n)
  function() abs(prcomp(X)$x)
}

preparers <- list(gibbs = gibbs, bootstrap = bootstrap, lm = linear_model, prcomp = components)
now <- function() as.numeric(Sys.time())

requests <- file("stdin", "r")
while (length(request <- readLines(requests, 1)) > 0) {
  words <- strsplit(request, " ")[[1]]
  set.seed(2)
  work <- preparers[[words[1]]](as.integer(words[2]))
  best <- Inf
  deadline <- now() + as.numeric(words[3])
  repeat {
    start <- now()
    values <- work()
    best <- min(best, now() - start)
    if (now() >= deadline) break
  }
  weights <- 1 + seq_along(values) %% 7
  cat(sprintf("%.9g %.17g %.17g\n", best, sqrt(sum(values^2)), sum(values * weights)))
  flush(stdout())
}
