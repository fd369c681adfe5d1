% Everyday Octave work. It answers requests as process.py describes.
1;

% A Kalman filter with n states and n / 2 measurements.
function x = kalman(F, H, measurements)
  [m, n] = size(H);
  x = zeros(n, 1);
  P = eye(n);
  Q = 0.01 * eye(n);
  R = 0.1 * eye(m);
  for z = measurements
    x = F * x;
    P = F * P * F' + Q;
    K = P * H' / (H * P * H' + R);
    x += K * (z - H * x);
    P -= K * H * P;
  end
end

% Gradient descent on a network with one hidden layer, in batches of 32.
function W1 = train(W1, W2, inputs, targets)
  for first = 1:32:columns(inputs)
    X = inputs(:, first:first + 31);
    hidden = max(W1 * X, 0);
    miss = (W2 * hidden - targets(:, first:first + 31)) / 32;
    W1 -= 0.01 * ((W2' * miss) .* (hidden > 0)) * X';
    W2 -= 0.01 * miss * hidden';
  end
end

function work = prepare(name, n)
  randn("state", n);
  A = randn(n) / sqrt(n);
  switch name
    case "kalman"
      H = randn(n / 2, n);
      measurements = randn(n / 2, 50);
      work = @() kalman(0.7 * A, H, measurements);
    case "network"
      W2 = randn(10, n) / sqrt(n);
      inputs = randn(n, 640);
      targets = randn(10, 640);
      work = @() train(A, W2, inputs, targets);
    case "regression"
      X = randn(1000, n);
      y = randn(1000, 1);
      work = @() X \ y;
    case "eig"
      work = @() sort(abs(eig(A)));
  end
end

% Empty at the end of the input. fgetl and scanf would wait for the line after this one.
function request = next_request()
  try
    request = input("", "s");
  catch
    request = "";
  end
end

while !isempty(request = next_request())
  [name, n, budget] = sscanf(request, "%s %d %f", "C");
  work = prepare(name, n);
  best = Inf;
  turn = tic();
  do
    start = tic();
    result = work();
    best = min(best, toc(start));
  until toc(turn) >= budget
  values = result(:);
  weights = 1 + mod(1:numel(values), 7)';
  printf("%.9g %.17g %.17g\n", best, sqrt(sumsq(values)), sum(values .* weights));
  fflush(stdout);
end
