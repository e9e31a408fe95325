// Prints the seconds that one EM iteration of Armadillo's gmm_full takes.
// Arguments: a file of N × D doubles, N, D, K and the number of iterations to average.
#include <armadillo>
#include <fstream>
#include <iostream>

int main(int, char** words) {
    const int count = std::stoi(words[2]), dimensions = std::stoi(words[3]);
    const int clusters = std::stoi(words[4]), steps = std::stoi(words[5]);
    arma::mat points(dimensions, count);
    std::ifstream(words[1], std::ios::binary)
        .read(reinterpret_cast<char*>(points.memptr()), points.n_elem * sizeof(double));
    arma::cube shapes(dimensions, dimensions, clusters);
    shapes.each_slice() = arma::cov(points.head_cols(10000).t());
    auto seconds = [&](int iterations) {
        arma::gmm_full model;
        model.set_params(arma::mat(points.head_cols(clusters)), shapes,
                         arma::rowvec(clusters, arma::fill::value(1.0 / clusters)));
        arma::wall_clock clock;
        clock.tic();
        model.learn(points, clusters, arma::eucl_dist, arma::keep_existing, 0, iterations, 0, false);
        return clock.toc();
    };
    seconds(1);
    std::cout << (seconds(1 + steps) - seconds(1)) / steps << "\n";
}
