/*!
 * \file tidy_scope.cc
 * \brief A plugin that keeps clang-tidy's checks to the declarations outside system headers.
 *
 * A check that asks for a node's parent would otherwise have all of MLIR's headers read back from
 * the precompiled one and indexed, which takes most of the time for each file.
 */
#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"

namespace {

using namespace clang;

struct OwnCode : tidy::ClangTidyCheck {
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(ast_matchers::MatchFinder* finder) override {
    finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult& result) override {
    std::vector<Decl*> own;
    for (Decl* declaration : result.Context->getTranslationUnitDecl()->noload_decls()) {
      SourceLocation place = declaration->getLocation();
      if (place.isValid() && !result.SourceManager->isInSystemHeader(place))
        own.push_back(declaration);
    }
    result.Context->setTraversalScope(own);
  }
};

struct Module : tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<OwnCode>("ingot-own-code");
  }
};

const tidy::ClangTidyModuleRegistry::Add<Module> kModule("ingot", "Narrows what is checked.");

}  // namespace
