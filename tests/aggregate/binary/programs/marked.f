C     The marks are as in marked.c. It is compiled, never run.
      SUBROUTINE SWEEP(N, A, B)
      INTEGER N, I, J
      DOUBLE PRECISION A(N,N), B(N,N)
C$OMP PARALLEL DO
C$OMP+PRIVATE(I)
      DO 10 J = 1, N ! @outer
         DO 10 I = 1, N ! @inner
            A(I,J) = A(I,J) +
     &               B(I,J)
   10 CONTINUE
*     DO 15 I = 1, N
      DO 20, I = 2, N ! @inner
   20 B(I,1) = B(I-1,1) * A(I,1)
      END
