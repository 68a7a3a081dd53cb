using LinearAlgebra, Random

BLAS.lbt_forward(ARGS[1]; clear = false, suffix_hint = "64_")
Random.seed!(1)
n = 200
a, b = randn(n, n), randn(n, n)
s = Symmetric(a + a')

@assert a * (a \ b) ≈ b
@assert a * eigen(a).vectors ≈ eigen(a).vectors * Diagonal(eigen(a).values)
@assert Matrix(eigen(s)) ≈ s
@assert qr(a).Q * qr(a).R ≈ a
@assert Matrix(svd(a)) ≈ a
@assert Matrix(hessenberg(a)) ≈ a
@assert Matrix(schur(a)) ≈ a
@assert Matrix(cholesky(Symmetric(a'a), RowMaximum())) ≈ a'a
@assert inv(bunchkaufman(s)) * s ≈ I
values, vectors = eigen(a, b)
@assert a * vectors ≈ b * vectors * Diagonal(values)
g = svd(a, b)
@assert g.U * g.D1 * g.R0 * g.Q' ≈ a && g.V * g.D2 * g.R0 * g.Q' ≈ b
x = sylvester(a, b + 40I, b)
@assert a * x + x * (b + 40I) ≈ -b
z = a[:, 1] + im * b[:, 1]
@assert dot(z, z) ≈ sum(abs2, z)
@assert norm(Float32.(a)) ≈ sqrt(sum(abs2, a))
